# yaml-language-server: $schema=scenario.schema.json
#
# The smallest scenario: some requests, and a database that serves them. There is no cache.
#   npx --no stampede run examples/smallest.yaml
duration: 1m

traffic:
  api: # a name of your choice
    rps: 250 # requests a second, arriving at random
    cost: 10ms # how long each request's query takes on an idle database

origin:
  cores: 4 # enough for 400 queries a second; when more than 4 run at once, they slow each other down
