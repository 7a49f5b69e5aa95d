import { LanewiseError, show } from '../errors.ts';
import type { Tensor } from '../tensor.ts';
import { flag, given, integer, Literal, named, real, runMany } from './call.ts';
import { converted } from './promotion.ts';
import { gather, reshape, slice } from './shaping.ts';

export interface SuppressionOptions {
  /** The most boxes to keep. By default, there is no limit. */
  maxOutputs?: number;
  /** A box is dropped if its intersection over union with a better one is above this. */
  iouThreshold?: number;
  /** The score that a box must exceed. */
  scoreThreshold?: number;
  /** A box is [x, y, width, height] about its centre, and not two opposite corners. */
  centered?: boolean;
}

/** The indices of the boxes to keep, best first, given `boxes` as [n, 4] and `scores` as [n]. */
export function nonMaxSuppression(
  boxes: Tensor,
  scores: Tensor,
  options?: SuppressionOptions,
): Tensor<'int64'> {
  return named('nonMaxSuppression', () => {
    const { size } = given(scores);
    const {
      maxOutputs = size,
      iouThreshold = 0.5,
      scoreThreshold,
      centered = false,
    } = { ...options };
    if (String(given(boxes).shape) !== `${size},4` || scores.shape.length !== 1) {
      const shapes = `${show(boxes.shape)} and ${show(scores.shape)}`;
      throw new LanewiseError(
        'SHAPE_MISMATCH',
        `expected boxes [n, 4] and scores [n], got ${shapes}`,
      );
    }
    const inputs = [
      converted(reshape(boxes, [1, size, 4]), 'float32'),
      converted(reshape(scores, [1, 1, size]), 'float32'),
      [integer(maxOutputs)],
      new Literal('float32', real(iouThreshold)),
      scoreThreshold === undefined ? null : new Literal('float32', real(scoreThreshold)),
    ];
    const [rows, count] = runMany<'int64'>('NonMaxSuppression', inputs, [flag(centered)], 2);
    return slice(gather(rows, 2, 1), [0], [Number(count?.data[0])]);
  });
}
