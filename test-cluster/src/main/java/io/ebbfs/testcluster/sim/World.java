package io.ebbfs.testcluster.sim;

import static java.util.Objects.requireNonNull;

import io.ebbfs.common.config.Config;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The parts of one simulated cluster, through which they reach each other. */
final class World {
  final Events events;
  final Setup setup;
  final History history;
  final Journal journal = new Journal();
  final MonitorMeter monitorTime = new MonitorMeter();
  final Commits commits;
  final Promises promises;
  final Departures departures;
  final Namenodes namenodes;

  private final Map<String, SimNode> nodesById = new LinkedHashMap<>();

  @SuppressWarnings("NullAway") // The parts keep this world, and use it only once it runs.
  World(Events events, Setup setup, Config config, boolean pair) {
    this.events = events;
    this.setup = setup;
    this.history = new History(events);
    this.commits = new Commits(this);
    this.promises = new Promises(this, config);
    this.departures = new Departures(this, config);
    this.namenodes = new Namenodes(this, config, pair);
  }

  /** What the leader has heard. */
  Witnesses witnesses() {
    return namenodes.leader().witnesses;
  }

  /** A blank machine, not yet started. Its id is its name, unless that has been used before. */
  SimNode addNode(String name, String rack, Hardware hardware) {
    String id = nodesById.containsKey(name) ? name + "-" + (nodesById.size() + 1) : name;
    SimNode node = new SimNode(this, id, name, rack, hardware);
    nodesById.put(id, node);
    return node;
  }

  SimNode nodeWithId(String id) {
    return requireNonNull(nodesById.get(id), id);
  }

  /** Those that have not been destroyed. */
  List<SimNode> nodes() {
    return nodesById.values().stream().filter(node -> !node.isDestroyed()).toList();
  }
}
