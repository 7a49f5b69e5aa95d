test('a job runs', () => import('./main.js'), 100_000);
