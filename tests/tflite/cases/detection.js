import * as flexbuffers from 'flatbuffers/js/flexbuffers.js';

import { f32, i32, sequence } from '../../support/arrays.js';
import { seededRandom } from '../../support/random.js';
import { testOperator } from '../../support/tflite-operator.js';

const { floats } = seededRandom(10);
const COUNT = 40;

describe('non-maximum suppression', () => {
  const corners = sequence(COUNT, () => [...floats([2], [0, 1]).data, ...floats([2], [1, 2]).data]);
  const boxes = f32(corners.flat(), [COUNT, 4]);
  const [INTEGERS, FLOATS] = [{ dtype: 'int32' }, { dtype: 'float32' }];

  for (const most of [3, 60]) {
    const operands = [boxes, floats([COUNT], [0, 1]), i32(most), f32(0.5), f32(0.2)];
    testOperator('NON_MAX_SUPPRESSION_V4', operands, { results: [INTEGERS, INTEGERS] });
    testOperator('NON_MAX_SUPPRESSION_V5', [...operands, f32(0)], {
      results: [INTEGERS, FLOATS, INTEGERS],
    });
  }
});

describe('TFLite_Detection_PostProcess', () => {
  const CLASSES = 3;
  const anchors = sequence(COUNT, () => [...floats([2], [0, 1]).data, 0.4, 0.3]);

  for (const [background, settings] of [
    [1, {}],
    [0, { max_classes_per_detection: 2 }],
    [1, { use_regular_nms: true }],
    [0, { use_regular_nms: true, detections_per_class: 1 }],
    [1, { use_regular_nms: true, nms_score_threshold: 0.97 }],
  ]) {
    const customOptions = flexbuffers.encode({
      max_detections: 6,
      max_classes_per_detection: 1,
      num_classes: CLASSES,
      nms_score_threshold: 0.3,
      nms_iou_threshold: 0.2,
      ...{ y_scale: 10, x_scale: 8, h_scale: 5, w_scale: 4 },
      ...settings,
    });
    const operands = [
      floats([1, COUNT, 4], [-3, 3]),
      floats([1, COUNT, CLASSES + background], [0, 1]),
      f32(anchors.flat(), [COUNT, 4]),
    ];
    describe(JSON.stringify(settings), () => {
      testOperator('TFLite_Detection_PostProcess', operands, { customOptions }, { outputs: 4 });
    });
  }
});
