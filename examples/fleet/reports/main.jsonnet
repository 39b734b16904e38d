local schedules = {
  development: '0 6 * * *',
  staging: '0 6 * * *',
  production: '0 4 * * *',
};

function(env) {
  apiVersion: 'batch/v1',
  kind: 'CronJob',
  metadata: { name: 'sales-report' },
  spec: {
    schedule: schedules[env],
    jobTemplate: { spec: { template: { spec: {
      restartPolicy: 'Never',
      containers: [{ name: 'report', image: 'registry.example.com/reports:1.8.0', args: ['--env', env] }],
    } } } },
  },
}
