// Builds for production, and prints any errors and warnings.
const [webpack, config] = process.argv.slice(2);

require(webpack)({ mode: 'production', ...JSON.parse(config) }, (error, stats) => {
  if (error) throw error;
  process.stdout.write(stats.toString('errors-warnings'));
});
