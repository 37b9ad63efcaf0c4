package io.ebbfs.namenode.namespace;

import static io.ebbfs.namenode.namespace.ServedNamespace.eventually;
import static io.ebbfs.namenode.namespace.ServedNamespace.written;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.namenode.editlog.NodeRows;
import io.ebbfs.namenode.editlog.Schema;
import io.ebbfs.namenode.editlog.Schema.Counter;
import io.ebbfs.proto.AddBlockRequest;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.Policy;
import io.ebbfs.proto.rows.NodeRow;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class PoliciesTest extends NamespaceFixture {
  private static final Policy POLICY =
      Policy.newBuilder().addShares(Policy.Share.newBuilder().setPool("p").setWeight(1)).build();

  private int set(String path) {
    return ns.edit(
        tx -> {
          Policies.set(tx, EbbPath.of(path), POLICY);
          return Policies.governing(tx, EbbPath.of(path)).orElseThrow().id();
        });
  }

  private boolean unset(String path) {
    return ns.edit(tx -> Policies.unset(tx, EbbPath.of(path)));
  }

  private int governing(String path) {
    return ns.edit(tx -> Policies.governing(tx, EbbPath.of(path)).map(Policies.Placed::id))
        .orElse(0);
  }

  private List<Integer> stamps(String path) {
    return ns.checkTree(path).stream()
        .flatMap(file -> file.getBlocksList().stream())
        .map(block -> ns.blockRow(block.getId()).getPolicy())
        .toList();
  }

  private long barrier() {
    return ns.edit(tx -> tx.get(Counter.PROOF_BARRIER_TXID));
  }

  @Test
  void aFileGetsTheNearestPolicyAndKeepsItThroughARename() {
    ns.mkdir("/a/b", true);
    int outer = set("/");
    int inner = set("/a/b");
    ns.fill(ns.create("/a/f"), 1);
    ns.fill(ns.create("/a/b/new/g"), 1, 2);
    ns.rename("/a/b/new/g", "/g", false);
    ns.housekeeper.start();
    eventually(ns.housekeeper::isIdle);

    assertThat(stamps("/a/f")).containsExactly(outer);
    assertThat(stamps("/g")).containsExactly(inner, inner);
    assertThat(governing("/g")).isEqualTo(inner);
    ns.fill(ns.create("/g", request -> request.setOverwrite(true)), 1);
    assertThat(stamps("/g")).containsExactly(outer);
  }

  @Test
  void anUnpublishedFileFollowsAPolicyThatIsSetWhileItIsWritten() {
    long file = ns.create("/d/f", request -> request.setPublishOnClose(true));
    long first = ns.addBlock(file);
    int policy = set("/d");
    long second = ns.addBlock(file, written(first, 1));
    assertThat(ns.blockRow(second).getPolicy()).isEqualTo(policy);
    unset("/d");
    int later = set("/");
    ns.complete(file, written(second, 1));

    assertThat(stamps("/d/f")).containsExactly(later, later);
  }

  @Test
  void aStrictRefusalNamesTheFileAndIsNotTheCallsLastWord() {
    AddBlockRequest request = ns.addRequest(ns.create("/f")).build();
    ns.blocks.noPipeline =
        new EbbException(ErrorCode.STRICT_POLICY, "No room.").retryIn(Duration.ofSeconds(5));
    EbbException refusal = ServedNamespace.failure(() -> ns.files.addBlock(request));
    assertThat(refusal).hasMessage("/f: No room. Retry in 5.0 s.");
    assertThat(refusal.retryAfter()).contains(Duration.ofSeconds(5));

    ns.blocks.noPipeline = null;
    assertThat(ns.files.addBlock(request).getPipelineList()).isNotEmpty();
  }

  @Test
  void aStrictPolicyHoldsBeforeTheBlockLayerHasHeardOfIt() {
    NodeRow.Builder inPool = NodeRow.newBuilder();
    inPool.getAddressBuilder().setId("b").setPool("p");
    ns.edit(
        tx -> {
          NodeRows.put(tx, inPool);
          Policies.set(tx, EbbPath.ROOT, POLICY.toBuilder().setStrict(true).build());
          return true;
        });

    assertThat(ns.blockRow(ns.addBlock(ns.create("/f"))).getMembersList()).containsExactly("b");
  }

  @Test
  void anIdLastsAsLongAsItsPolicyAndIsNeverUsedAgain() {
    ns.mkdir("/a/b", true);
    int first = set("/a/b");
    assertThat(set("/a/b")).isEqualTo(first);
    assertThat(unset("/a")).isFalse();
    assertThat(unset("/a/b")).isTrue();
    assertThat(set("/a/b")).isGreaterThan(first);
    ns.rename("/a", "/c", false);
    assertThat(ns.edit(Policies::all)).extracting(Policies.Placed::path).containsExactly("/c/b");

    ns.delete("/c", true);
    assertThat(ns.edit(Policies::all)).isEmpty();
    ns.housekeeper.start();
    ns.assertOnlyTheRootRemains();
    assertThat(ns.count(Schema.POLICIES) + ns.count(Schema.RESTAMPS)).isZero();
  }

  @Test
  void everyChangeOfARowOrABlockVoidsEarlierProofs() {
    ns.fill(ns.create("/d/f"), 1);
    List<Runnable> changes =
        List.of(
            () -> set("/d"),
            () -> ns.edit(Garbage::reclaim),
            () -> unset("/d"),
            () -> set("/d"),
            () -> ns.delete("/d", true));
    for (Runnable change : changes) {
      long before = barrier();
      change.run();
      assertThat(barrier()).isGreaterThan(before);
    }
  }

  @Test
  void aFileAndOnePolicyTooManyAreRefused() {
    ns.create("/d/f");
    assertThatThrownBy(() -> set("/d/f")).hasMessageContaining("Is a file");
    ns.mkdirs(Policies.MOST, i -> "/many/" + i);
    ns.edit(
        tx -> {
          for (int i = 0; i < Policies.MOST; i++) {
            Policies.set(tx, EbbPath.of("/many/" + i), POLICY);
          }
          return true;
        });

    assertThatThrownBy(() -> set("/d")).hasMessageContaining("at most 1,000 policies");
    assertThat(set("/many/0")).isEqualTo(1);
  }

  @Test
  void aLargeTreeFollowsInSmallEditsAcrossARestartAndLetsDeletesPass() throws Exception {
    ns.mkdirs(1500, i -> "/big/" + i + "/below");
    ns.fill(ns.create("/big/long"), LongStream.rangeClosed(1, 300).toArray());
    ns.fill(ns.create("/doomed"), 1, 2, 3);
    ns.largestEdit.set(0);
    int policy = set("/big");
    IntStream.range(0, 3).forEach(i -> ns.edit(Garbage::reclaim));

    ns.delete("/doomed", false);
    IntStream.range(0, 2).forEach(i -> ns.edit(Garbage::reclaim));
    assertThat(ns.count(Schema.BLOCKS)).isEqualTo(300);
    assertThat(stamps("/big/long")).containsOnly(0);

    ns.restart();
    assertThat(ns.housekeeper.isIdle()).isFalse();
    ns.housekeeper.start();
    eventually(ns.housekeeper::isIdle);
    assertThat(stamps("/big/long")).hasSize(300).containsOnly(policy);
    assertThat(ns.largestEdit.get()).isLessThan(1000);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void slicesEndAsIfEachChangeHadBeenOneEdit(long seed) {
    Model model = new Model(new Random(seed));
    for (int round = 0; round < 6; round++) {
      IntStream.range(0, 50).forEach(step -> model.step());
      model.files.forEach(
          (path, stamp) -> assertThat(governing(path)).as(path).isEqualTo(model.inForce(stamp)));
      while (ns.count(Schema.GARBAGE) > 0) {
        ns.edit(Garbage::reclaim);
      }
      model.files.forEach((path, stamp) -> assertThat(stamps(path)).as(path).containsOnly(stamp));
    }
  }

  /** Does to the namespace what it does, at once, to its own maps. */
  private final class Model {
    final Set<String> directories = new TreeSet<>(Set.of("/top"));
    final Map<String, Integer> policies = new TreeMap<>();
    final Map<String, Integer> files = new TreeMap<>();
    final Random random;
    int names;

    Model(Random random) {
      this.random = random;
      ns.mkdir("/top", false);
    }

    int inForce(int stamp) {
      return policies.containsValue(stamp) ? stamp : 0;
    }

    void step() {
      String directory = any(directories);
      String fresh = directory + "/" + random.nextInt(10) + "-" + names++;
      String other =
          files.isEmpty() || random.nextBoolean() ? any(directories) : any(files.keySet());
      switch (random.nextInt(13)) {
        case 0, 1 -> {
          ns.mkdir(fresh, false);
          directories.add(fresh);
        }
        case 2, 3 -> {
          ns.fill(ns.create(fresh), LongStream.rangeClosed(1, 1 + random.nextInt(5)).toArray());
          files.put(fresh, policies.getOrDefault(governor(fresh), 0));
        }
        case 4, 5 -> {
          policies.put(directory, set(directory));
          restampBelow(directory);
        }
        case 6 -> {
          if (!policies.isEmpty()) {
            String holder = any(policies.keySet());
            unset(holder);
            restampBelow(holder, () -> policies.remove(holder));
          }
        }
        case 7, 8, 9 -> {
          if (!within(fresh, other)) {
            ns.rename(other, fresh, false);
            move(other, fresh);
          }
        }
        case 10 -> {
          if (files.containsKey(other)) {
            ns.truncate(other, 1);
            ns.fill(ns.append(other), 1, 2, 3, 4);
          } else if (!other.equals("/top") && random.nextInt(3) == 0) {
            ns.delete(other, true);
            List.of(directories, policies.keySet(), files.keySet())
                .forEach(paths -> paths.removeIf(path -> within(path, other)));
          }
        }
        default -> {
          int limit = 1 + random.nextInt(3);
          ns.edit(tx -> Restamps.advance(tx, limit));
        }
      }
    }

    void restampBelow(String directory) {
      restampBelow(directory, () -> {});
    }

    void restampBelow(String directory, Runnable change) {
      List<String> governed =
          files.keySet().stream().filter(path -> governor(path).equals(directory)).toList();
      change.run();
      governed.forEach(path -> files.put(path, policies.getOrDefault(governor(path), 0)));
    }

    String governor(String path) {
      return policies.keySet().stream()
          .filter(directory -> within(path, directory))
          .reduce("", (outer, inner) -> inner);
    }

    void move(String source, String target) {
      for (String path : List.copyOf(directories)) {
        if (within(path, source)) {
          directories.remove(path);
          directories.add(target + path.substring(source.length()));
        }
      }
      for (Map<String, Integer> map : List.of(policies, files)) {
        for (String path : List.copyOf(map.keySet())) {
          if (within(path, source)) {
            map.put(target + path.substring(source.length()), map.remove(path));
          }
        }
      }
    }

    boolean within(String path, String top) {
      return (path + "/").startsWith(top + "/");
    }

    String any(Set<String> paths) {
      return List.copyOf(paths).get(random.nextInt(paths.size()));
    }
  }
}
