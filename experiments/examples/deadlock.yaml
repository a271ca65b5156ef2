# A ring with one virtual channel deadlocks; with a dateline and two it does not.
name: deadlock
networks:
  - {name: no dateline, topology: ring, ports: 8, routing: shortest, vcs: 1, buffer_flits: 4}
  - {name: dateline, topology: ring, ports: 8, vcs: 2, buffer_flits: 4}
traffic: {pattern: tornado}
load: [0.02, 0.05, 0.1, 0.2]
