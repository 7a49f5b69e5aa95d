import { CATALOGUE, TESTED_MODELS } from '../../scripts/models/catalogue.ts';
import { ensureModel } from '../../scripts/models/files.ts';
import { expectClose, WHOLE_MODEL } from '../support/close.js';
import { runLanewise } from '../support/lanewise.js';
import { runPeer } from './reference.js';

test.each(TESTED_MODELS)("%s gives its peer's outputs", async (name) => {
  const feeds = CATALOGUE[name].feeds();
  const outputs = await runLanewise(await ensureModel(name), feeds);
  expectClose(outputs, await runPeer(name, feeds), WHOLE_MODEL);
});
