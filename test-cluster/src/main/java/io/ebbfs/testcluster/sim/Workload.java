package io.ebbfs.testcluster.sim;

import static io.ebbfs.testcluster.sim.Campaign.BLOCK_SIZE;
import static io.ebbfs.testcluster.sim.Events.MILLISECOND;
import static io.ebbfs.testcluster.sim.Events.SECOND;

import com.google.common.collect.ImmutableList;
import io.ebbfs.proto.WriteBlockRequest.Durability;
import io.ebbfs.testcluster.sim.SimWriter.State;
import java.time.Duration;
import java.util.List;

/** Clients who do random, lawful things until a storm ends. */
final class Workload {
  static final ImmutableList<String> DIRECTORIES = ImmutableList.of("/a", "/a/b", "/c");

  private static final int MAX_OPEN_FILES = 3;

  private final Simulation sim;
  private final Events events;
  private final Actor storm;
  private final int highestReplication;

  Workload(Simulation sim, Actor storm, int highestReplication) {
    this.sim = sim;
    this.events = sim.world.events;
    this.storm = storm;
    this.highestReplication = highestReplication;
  }

  void fill() {
    for (String directory : DIRECTORIES) {
      sim.client.mkdir(directory);
      sim.run(Duration.ofMillis(400));
    }
    for (int files = events.random().nextInt(2, 8); files > 0; files--) {
      create().write(events.random().nextLong(1, 5 * BLOCK_SIZE), Durability.CLOSE);
    }
  }

  void begin() {
    storm.atRandom(events.oneOf(List.of(300, 1000)) * MILLISECOND, this::useFiles);
  }

  private SimWriter create() {
    String path = events.oneOf(DIRECTORIES) + "/f" + (sim.writers().size() + 1);
    return sim.create(path, replication(), BLOCK_SIZE);
  }

  private int replication() {
    return events.chance(0.4) ? 3 : events.random().nextInt(1, highestReplication + 1);
  }

  private void useFiles() {
    String path = events.oneOf(List.copyOf(sim.writers())).path;
    List<SimWriter> open = sim.writers().stream().filter(w -> w.state() == State.OPEN).toList();
    int roll = events.random().nextInt(10);
    if (roll < 2) {
      sim.client.setReplication(path, replication());
    } else if (roll == 2 && events.chance(0.5)) {
      sim.client.delete(path);
    } else if (open.isEmpty() || (roll < 5 && open.size() < MAX_OPEN_FILES)) {
      write(create());
    } else {
      use(events.oneOf(open));
    }
  }

  private void use(SimWriter writer) {
    switch (events.random().nextInt(8)) {
      case 0 -> writer.close();
      case 1 -> {
        // One that never learnt its inode leaves an empty file, which concerns no block.
        writer.die(Duration.ofSeconds(events.random().nextInt(8)));
      }
      case 2 -> {
        writer.stall();
        storm.after(events.random().nextLong(10 * SECOND), writer::resume);
      }
      default -> write(writer);
    }
  }

  private void write(SimWriter writer) {
    for (int packets = events.random().nextInt(1, 4); packets > 0; packets--) {
      writer.write(
          events.random().nextLong(1, BLOCK_SIZE / 2),
          events.oneOf(List.of(Durability.BUFFER, Durability.FLUSH, Durability.SYNC)));
    }
  }
}
