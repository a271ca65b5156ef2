# K2 on its three bases, each cut to 49 ports, whole and with one failed channel.
# The second path of each pair takes over at no cost, so the curves with a fault hide those without.
name: dual-bases
networks:
  - {name: K2, topology: dual, p: 4, stages: 2, base: [digraph, graph, packed]}
  - {name: K2 with a fault, topology: dual, p: 4, stages: 2, base: [graph, packed], faults: {random_channels: 1}}
traffic: {pattern: uniform, active_ports: 49}
load: {from: 0.02, to: 0.12, step: 0.02}
run: {precision: 0.05}
