import { tensor } from 'lanewise';

import { i32 } from '../support/arrays.js';
import { op } from '../support/graph.js';
import { withModel } from '../support/lanewise.js';
import { onnxModel } from '../support/onnx-model.js';

test('in a graph, ConstantOfShape has its dtype and rank before the run gives its shape', () => {
  const filled = op('ConstantOfShape', ['shape'], { value: i32([7]) });
  return withModel(
    onnxModel({ shape: { dtype: 'int64', shape: [2] } }, { filled }),
    async (model) => {
      expect(model.outputs).toMatchObject([{ dtype: 'int32', shape: [null, null] }]);
      expect(await model.inferShapes({ shape: [2] })).toEqual({ filled: [null, null] });
      const results = await model.run({ shape: tensor([1n, 2n]) });
      expect(results.filled).toEqual(tensor([[7, 7]], { dtype: 'int32' }));
    },
  );
});
