# The Petersen graph from an edge list with slow spokes, on all shortest paths, up*/down*, a table and source routes.
name: custom
networks:
  - topology: custom
    edges: [a-b, b-c, c-d, d-e, e-a, v-x, x-z, z-w, w-y, y-v, a-v/2, b-w/2, c-x/2, d-y/2, e-z/2]
    routing: [adaptive, up-down, table, source]
traffic: {pattern: uniform}
load: [0.1, 0.3, 0.5, 0.6, 0.7, 0.75, 0.8]
run: {precision: 0.05}
