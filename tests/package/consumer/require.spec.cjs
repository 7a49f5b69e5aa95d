test('a job runs', () => require('./main.cjs'), 100_000);
