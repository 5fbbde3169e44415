factors: {run: {a: {}, b: {}}}
#factors.run.b.postgres.work_mem=1 GiB