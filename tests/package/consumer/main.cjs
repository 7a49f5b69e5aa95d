const { readFile, writeFile } = require('node:fs/promises');

const lanewise = require('lanewise');
const ort = require('lanewise/onnxruntime');

const { runJob } = require('./run-job.cjs');

// Its user's own test waits for this.
module.exports = readFile('job.json', 'utf8')
  .then((job) => runJob(lanewise, ort, job))
  .then((result) => writeFile('result.json', result));
