exports.InferenceSession = require('onnxruntime-web').InferenceSession;
exports.Tensor = require('onnxruntime-web/webgpu').Tensor;
