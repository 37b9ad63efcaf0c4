package io.ebbfs.testcluster;

import static io.ebbfs.proto.ErrorCode.ALREADY_EXISTS;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.IS_A_DIRECTORY;
import static io.ebbfs.proto.ErrorCode.LEASE_LOST;
import static io.ebbfs.proto.ErrorCode.NOT_A_DIRECTORY;
import static io.ebbfs.proto.ErrorCode.NOT_EMPTY;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.REFUSED;
import static io.ebbfs.testcluster.MiniPair.until;
import static io.ebbfs.testcluster.MiniSite.bytes;
import static io.ebbfs.testcluster.MiniSite.path;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Sets;
import com.google.common.hash.HashCode;
import com.google.common.hash.Hashing;
import io.ebbfs.client.CreateOptions;
import io.ebbfs.client.EbbBuckets;
import io.ebbfs.client.EbbClient;
import io.ebbfs.client.EbbOutputStream;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.MirrorStatus;
import io.ebbfs.proto.Version;
import io.ebbfs.proto.VersionStatus;
import io.ebbfs.proto.VersionStatus.State;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Three real sites with skewed clocks take random changes, outages and restarts, and must end
 * alike, with every version that was acknowledged and not purged. The seed fixes what is done; what
 * has arrived by then is up to the workers. {@code -Debb.seeds=N} runs more.
 */
class ConvergenceTest extends SitesTest {
  private static final List<String> PATHS =
      List.of("/b/x", "/b/x/y", "/b/x/y/z", "/b/d", "/b/d/f", "/b/d/g", "/b/f");
  private static final int STEPS = 250;

  private final List<MiniSite> sites = new ArrayList<>();
  private final Set<MiniSite> down = new LinkedHashSet<>();
  private final Map<EbbOutputStream, MiniSite> writers = new LinkedHashMap<>();
  private final Set<String> made = new HashSet<>();
  private final Set<String> purged = new HashSet<>();
  private final Map<String, HashCode> written = new HashMap<>();
  private Random random;

  static LongStream seeds() {
    return LongStream.rangeClosed(1, Long.getLong("ebb.seeds", 2));
  }

  @ParameterizedTest
  @MethodSource("seeds")
  void threeSitesConverge(long seed) throws Exception {
    random = new Random(seed);
    for (String name : List.of("a", "b", "c")) {
      sites.add(site(name));
    }
    for (MiniSite site : sites) {
      sites.stream()
          .filter(other -> other != site)
          .forEach(other -> site.mirrorTo(other, "--purges --replica-metadata"));
    }

    for (int step = 0; step < STEPS; step++) {
      MiniSite site = pick(sites);
      Random dice = new Random(random.nextLong());
      if (down.contains(site)) {
        bringUpSometimes(site, dice);
      } else if (dice.nextInt(10) == 0) {
        disturb(site, dice);
      } else {
        attempt(() -> change(site, dice));
        site.versions("/b").forEach(version -> made.add(version.getVersion().getId()));
      }
    }

    heal();
    assertAlike(sites.get(0), sites.get(1), sites.get(2));
    for (MiniSite site : sites) {
      checkNothingIsLost(site);
      checkNothingIsLeftOver(site);
    }
  }

  private void change(MiniSite site, Random dice) throws IOException {
    EbbClient client = site.client();
    EbbPath file = path(PATHS.get(dice.nextInt(PATHS.size())));
    EbbPath other = path(PATHS.get(dice.nextInt(PATHS.size())));
    byte[] bytes = bytes(dice.nextInt(9000));
    switch (dice.nextInt(16)) {
      case 0, 1, 2 -> put(site, file, bytes);
      case 3, 4 -> site.append(file.toString(), bytes);
      case 5 -> client.truncate(file, dice.nextInt(2000));
      case 6 -> client.rename(file, other, true);
      case 7 -> client.delete(file, true);
      case 8 -> client.mkdirs(file);
      case 9 -> client.setMode(file, 0700 + dice.nextInt(0100));
      case 10 -> client.concat(file, List.of(other));
      case 11 -> {
        EbbOutputStream out =
            dice.nextBoolean()
                ? client.append(file)
                : client.create(file, CreateOptions.DEFAULT.withOverwrite(true));
        writers.put(out, site);
        out.write(bytes);
        out.hflush();
      }
      case 12 -> closeWriters(site);
      default -> changeAVersion(site, dice);
    }
  }

  private void put(MiniSite site, EbbPath file, byte[] bytes) throws IOException {
    site.client()
        .write(file, CreateOptions.DEFAULT.withOverwrite(true), new ByteArrayInputStream(bytes));
    VersionStatus own =
        site.versions(file.toString()).stream()
            .filter(version -> version.getState() != State.REPLICA)
            .findFirst()
            .orElseThrow();
    written.put(own.getVersion().getId(), Hashing.sha256().hashBytes(bytes));
  }

  private void changeAVersion(MiniSite site, Random dice) throws IOException {
    List<VersionStatus> all = site.versions("/b");
    if (all.isEmpty()) {
      return;
    }
    VersionStatus version = all.get(dice.nextInt(all.size()));
    EbbPath file = path(version.getPath());
    String id = version.getVersion().getId();
    EbbBuckets buckets = site.client().buckets();
    switch (dice.nextInt(6)) {
      case 0 -> buckets.restore(file, id);
      case 1 -> buckets.tag(file, id, Map.of("k" + dice.nextInt(2), site.name));
      case 2 -> buckets.retain(file, id, Instant.ofEpochSecond(dice.nextInt(1000)));
      case 3 -> buckets.hold(file, id, true);
      case 4 -> {
        buckets.hold(file, id, false);
        buckets.purge(file, id);
        purged.add(id);
      }
      default -> {
        buckets.purge(file, id);
        purged.add(id);
      }
    }
  }

  private void disturb(MiniSite site, Random dice) throws IOException {
    switch (dice.nextInt(7)) {
      case 0 -> {
        site.cluster.stopNamenode();
        down.add(site);
      }
      case 1 -> {
        site.stopWorker();
        site.startWorker();
      }
      case 2 -> {
        site.cluster.stopDatanode("dn1");
        site.cluster.startDatanode("dn1");
      }
      case 3 -> site.cluster.skewClock(Duration.ofHours(dice.nextInt(49) - 24));
      case 4 ->
          attempt(() -> site.cluster.admin().mirrors().startResync(path("/b"), "", Duration.ZERO));
      default -> {
        String target = sites.get((sites.indexOf(site) + 1 + dice.nextInt(2)) % sites.size()).name;
        site.cluster.admin().mirrors().setPaused(path("/b"), target, dice.nextBoolean());
      }
    }
  }

  private void bringUpSometimes(MiniSite site, Random dice) throws IOException {
    if (dice.nextInt(5) == 0) {
      site.cluster.startNamenode();
      down.remove(site);
    }
  }

  private void closeWriters(MiniSite site) throws IOException {
    for (EbbOutputStream out : List.copyOf(writers.keySet())) {
      if (writers.remove(out, site)) {
        attempt(out::close);
      }
    }
  }

  private void heal() throws IOException {
    for (MiniSite site : down) {
      site.cluster.startNamenode();
    }
    for (MiniSite site : sites) {
      closeWriters(site);
      site.run("mirror resume /b");
    }
    until("no hold stands against a purge", this::liftHoldsOnPurged);
  }

  /** Another site's purge waits for such a hold. Returns whether all have caught up. */
  private boolean liftHoldsOnPurged() throws IOException {
    boolean caughtUp = true;
    for (MiniSite site : sites) {
      for (VersionStatus each : site.versions("/b")) {
        Version version = each.getVersion();
        if (purged.contains(version.getId()) && version.getMetadata().getLegalHold()) {
          attempt(() -> site.client().buckets().hold(path(each.getPath()), version.getId(), false));
        }
      }
      caughtUp &=
          site.cluster.admin().mirrors().status("/b", "").getMirrorsList().stream()
              .allMatch(MirrorStatus::getCaughtUp);
    }
    return caughtUp;
  }

  private void checkNothingIsLost(MiniSite site) throws IOException {
    List<VersionStatus> versions = site.versions("/b");
    assertThat(versions)
        .map(version -> version.getVersion().getId())
        .doesNotHaveDuplicates()
        .containsAll(Sets.difference(made, purged))
        .noneMatch(purged::contains);
    for (VersionStatus version : versions) {
      assertThat(version.getState()).isIn(State.COMPLETED, State.REPLICA);
      HashCode expected = written.get(version.getVersion().getId());
      if (expected != null) {
        assertThat(Hashing.sha256().hashBytes(site.read(version))).isEqualTo(expected);
      }
    }
  }

  /** Nothing goes round: once all have caught up, none is owed anything again. */
  private static void checkNothingIsLeftOver(MiniSite site) throws IOException {
    assertThat(site.cluster.admin().mirrors().status("/b", "").getMirrorsList())
        .hasSize(2)
        .allMatch(
            mirror ->
                mirror.getCaughtUp() && mirror.getPendingBytes() == 0 && mirror.getFailed() == 0);
  }

  private interface Change {
    void make() throws IOException;
  }

  /** What a random change finds at its path may rule it out. */
  private static void attempt(Change change) throws IOException {
    try {
      change.make();
    } catch (EbbException e) {
      assertThat(e.code())
          .as(e.getMessage())
          .isIn(
              NOT_FOUND,
              NOT_A_DIRECTORY,
              IS_A_DIRECTORY,
              NOT_EMPTY,
              ALREADY_EXISTS,
              INVALID_ARGUMENT,
              REFUSED,
              LEASE_LOST);
    }
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
