import { array, f32, i64 } from '../support/arrays.js';
import { expectFailure, runLanewise } from '../support/lanewise.js';
import { seededRandom } from '../support/random.js';
import { nodeModel, real, reals, testAgainstPeer, texts } from './peer.js';

const { floats } = seededRandom(43);
const check = (type, ...rest) => testAgainstPeer(`ai.onnx.ml.${type}`, ...rest);
const numbers = (count, range) => reals([...floats([count], range).data]);
const rows = floats([12, 3]);

describe('preprocessing', () => {
  const words = array('string', ['b', 'z', 'a']);
  const categories = { cats_strings: texts(['a', 'b']) };
  check('Scaler', [rows], { offset: numbers(3), scale: numbers(3) });
  for (const norm of ['MAX', 'L1', 'L2']) check('Normalizer', [rows], { norm });
  check('Imputer', [f32([1, NaN, NaN, 4], [2, 2])], {
    imputed_value_floats: numbers(2),
    replaced_value_float: real(NaN),
  });
  check('OneHotEncoder', [words], categories);
  check('CategoryMapper', [words], { ...categories, cats_int64s: [7, 8] });
  check('CategoryMapper', [i64([8, 1])], { ...categories, cats_int64s: [7, 8] });
  check('FeatureVectorizer', [rows, rows], { inputdimensions: [4, 2] });
});

describe('linear models', () => {
  const weights = () => ({ coefficients: numbers(6), intercepts: numbers(2) });
  check('LinearRegressor', [rows], { ...weights(), targets: 2 });
  for (const post_transform of ['NONE', 'SOFTMAX', 'LOGISTIC']) {
    const labels = { classlabels_strings: texts(['no', 'yes']) };
    check('LinearClassifier', [rows], { ...weights(), ...labels, post_transform }, { outputs: 2 });
  }
});

describe('tree ensembles', () => {
  const nodes = {
    nodes_treeids: [0, 0, 0, 0, 0, 1, 1, 1],
    nodes_nodeids: [0, 1, 2, 3, 4, 0, 1, 2],
    nodes_featureids: [0, 0, 1, 0, 0, 2, 0, 0],
    nodes_values: numbers(8, [-0.3, 0.3]),
    nodes_modes: texts('BRANCH_LEQ LEAF BRANCH_GT LEAF LEAF BRANCH_LT LEAF LEAF'.split(' ')),
    nodes_truenodeids: [1, 0, 3, 0, 0, 1, 0, 0],
    nodes_falsenodeids: [2, 0, 4, 0, 0, 2, 0, 0],
    nodes_missing_value_tracks_true: [1, 0, 0, 0, 0, 0, 0, 0],
  };
  const votes = (ids, range) => ({
    ...nodes,
    class_treeids: [0, 0, 0, 1, 1],
    class_nodeids: [1, 3, 4, 1, 2],
    class_ids: ids,
    class_weights: numbers(5, range),
  });
  // As in scikit-learn's exports, every leaf votes for every target.
  const regressor = {
    ...nodes,
    target_treeids: [0, 0, 0, 0, 0, 0, 1, 1, 1, 1],
    target_nodeids: [1, 1, 3, 3, 4, 4, 1, 1, 2, 2],
    target_ids: [0, 1, 0, 1, 0, 1, 0, 1, 0, 1],
    target_weights: numbers(10),
    n_targets: 2,
    base_values: numbers(2),
  };
  for (const aggregate_function of ['SUM', 'AVERAGE', 'MIN', 'MAX']) {
    check('TreeEnsembleRegressor', [rows], { ...regressor, aggregate_function });
  }
  check('TreeEnsembleRegressor', [f32([NaN, 0, NaN], [1, 3])], regressor);

  const classify = (attributes) =>
    check(
      'TreeEnsembleClassifier',
      [rows],
      { classlabels_int64s: [0, 1], ...attributes },
      { outputs: 2 },
    );
  // A random forest of three classes and of two, then gradient boosting of two.
  classify({ ...votes([0, 1, 2, 2, 1], [0, 0.5]), classlabels_int64s: [4, 5, 6] });
  classify(votes([0, 0, 0, 0, 0], [0, 0.5]));
  classify({ ...votes([0, 0, 0, 0, 0]), base_values: numbers(1), post_transform: 'LOGISTIC' });

  test.each([
    ['a cycle', { nodes_truenodeids: Array(8).fill(0) }, 'INVALID_MODEL', 'cycle'],
    ['a missing node', { nodes_truenodeids: Array(8).fill(9) }, 'INVALID_MODEL', 'no node 9'],
    ['a short column', { nodes_nodeids: [0] }, 'INVALID_MODEL', 'nodes_nodeids'],
    ['a missing feature', { nodes_featureids: Array(8).fill(3) }, 'SHAPE_MISMATCH', 'feature 3'],
  ])('refuses %s', (_, damage, code, mention) => {
    const type = 'ai.onnx.ml.TreeEnsembleRegressor';
    const { bytes, feeds } = nodeModel(type, [rows], { ...regressor, ...damage });
    return expectFailure(() => runLanewise(bytes, feeds), code, mention);
  });
});
