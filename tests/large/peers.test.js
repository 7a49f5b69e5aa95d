import { CATALOGUE } from '../../scripts/models/catalogue.ts';
import { ensureModel } from '../../scripts/models/files.ts';
import { LARGE_MODELS } from '../../scripts/models/large-catalogue.ts';
import { runPeer } from '../models/reference.js';
import { expectClose, WHOLE_MODEL } from '../support/close.js';
import { runLanewise } from '../support/lanewise.js';

// Kokoro has a test of its own.
test.each(LARGE_MODELS.filter((name) => name !== 'kokoro'))(
  "%s gives ONNX Runtime's outputs",
  async (name) => {
    const feeds = CATALOGUE[name].feeds();
    const outputs = await runLanewise(await ensureModel(name), feeds);
    expectClose(outputs, await runPeer(name, feeds), WHOLE_MODEL);
  },
);
