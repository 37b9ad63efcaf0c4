package io.ebbfs.namenode.namespace;

import static io.ebbfs.namenode.namespace.ServedNamespace.PAST_SOFT_LIMIT;
import static io.ebbfs.namenode.namespace.ServedNamespace.refused;
import static io.ebbfs.namenode.namespace.ServedNamespace.written;
import static io.ebbfs.proto.ErrorCode.NOT_A_DIRECTORY;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.Maps;
import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import com.google.common.primitives.Longs;
import io.ebbfs.namenode.namespace.NamespaceModel.Item;
import io.ebbfs.namenode.namespace.NamespaceModel.Lease;
import io.ebbfs.proto.CheckedBlock;
import io.ebbfs.proto.CheckedFile;
import io.ebbfs.proto.ErrorCode;
import io.ebbfs.proto.FileStatus;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

/** Holds the namespace against {@link NamespaceModel}. */
class NamespaceModelTest {
  enum Kind {
    MKDIR,
    WRITE,
    LEAVE_OPEN,
    PUBLISH,
    RENAME,
    DELETE,
    APPEND,
    TRUNCATE,
    RECOVER_LEASE,
    FALL_SILENT,
    RENEW
  }

  /**
   * The flag is the call's parents, overwrite or recursive; for an append, whether it stays open.
   */
  record Step(Kind kind, String path, String target, boolean flag, List<Long> blocks, int number) {
    /** Most steps that need a file are aimed at one. */
    String pathIn(NamespaceModel model) {
      List<String> files = model.files();
      boolean aimed =
          List.of(Kind.APPEND, Kind.TRUNCATE, Kind.RECOVER_LEASE).contains(kind)
              && !files.isEmpty()
              && path.length() > 2;
      return aimed ? files.get(number % files.size()) : path;
    }
  }

  @Provide
  Arbitrary<List<Step>> histories() {
    Arbitrary<String> paths =
        Arbitraries.of("a", "b", "é")
            .list()
            .ofMinSize(1)
            .ofMaxSize(3)
            .map(names -> "/" + String.join("/", names));
    return Combinators.combine(
            Arbitraries.of(Kind.class),
            paths,
            paths,
            Arbitraries.of(true, false),
            Arbitraries.longs().between(1, 4).list().ofMaxSize(4),
            Arbitraries.integers().between(0, 9))
        .as(Step::new)
        .list()
        .ofMinSize(50)
        .ofMaxSize(90);
  }

  @Property(tries = 30, seed = "7")
  void agreesWithTheModelAndLeaksNoRow(@ForAll("histories") List<Step> steps) throws IOException {
    Path dir = Files.createTempDirectory("ebb-model");
    try (ServedNamespace ns = new ServedNamespace(dir)) {
      ns.housekeeper.start();
      NamespaceModel model = new NamespaceModel();
      for (Step step : steps) {
        String path = step.pathIn(model);
        ErrorCode refusal = apply(model, step, path);
        if (refusal == null) {
          run(ns, step, path);
        } else {
          refused(refusal, () -> run(ns, step, path));
        }
        assertThat(contents(ns)).as("after %s on %s", step, path).isEqualTo(expected(model));
      }
      ns.restart();
      assertThat(contents(ns)).isEqualTo(expected(model));
      ns.housekeeper.start();
      ns.list("/").forEach(top -> ns.delete(top.getPath(), true));
      ns.assertOnlyTheRootRemains();
    } finally {
      MoreFiles.deleteRecursively(dir, RecursiveDeleteOption.ALLOW_INSECURE);
    }
  }

  private static ErrorCode apply(NamespaceModel model, Step step, String path) {
    if (step.kind != Kind.FALL_SILENT && step.kind != Kind.RENEW && model.isBelowAFile(path)) {
      return NOT_A_DIRECTORY;
    }
    return switch (step.kind) {
      case MKDIR -> model.mkdir(path, step.flag);
      case RENAME -> model.rename(path, step.target, step.flag);
      case DELETE -> model.delete(path, step.flag);
      case WRITE, PUBLISH, LEAVE_OPEN ->
          model.write(path, step.flag, step.blocks, step.kind == Kind.LEAVE_OPEN);
      case APPEND -> model.append(path, step.blocks, step.flag);
      case TRUNCATE -> model.truncate(path, step.number);
      case RECOVER_LEASE -> model.recoverLease(path);
      case FALL_SILENT, RENEW -> {
        model.setLeases(step.kind == Kind.RENEW ? Lease.LIVE : Lease.SILENT);
        yield null;
      }
    };
  }

  private static void run(ServedNamespace ns, Step step, String path) {
    switch (step.kind) {
      case MKDIR -> ns.mkdir(path, step.flag);
      case RENAME -> ns.rename(path, step.target, step.flag);
      case DELETE -> ns.delete(path, step.flag);
      case WRITE, PUBLISH, LEAVE_OPEN -> {
        long file =
            ns.create(
                path,
                request ->
                    request.setOverwrite(step.flag).setPublishOnClose(step.kind == Kind.PUBLISH));
        write(ns, file, step.blocks, step.kind == Kind.LEAVE_OPEN);
      }
      case APPEND -> write(ns, ns.append(path), step.blocks, step.flag);
      case TRUNCATE -> ns.truncate(path, step.number);
      case RECOVER_LEASE -> ns.recoverLease(path);
      case RENEW -> ns.renew();
      case FALL_SILENT -> {
        // Renewed first, so that silences do not add up to the hard limit.
        ns.renew();
        ns.pass(PAST_SOFT_LIMIT);
      }
    }
  }

  private static void write(ServedNamespace ns, long file, List<Long> blocks, boolean leftOpen) {
    if (leftOpen) {
      blocks.forEach(length -> ns.seal(file, written(ns.addBlock(file), length)));
    } else {
      ns.fill(file, Longs.toArray(blocks));
    }
  }

  private static Map<String, Item> expected(NamespaceModel model) {
    return Maps.transformValues(
        model.items, item -> item.lease() == Lease.SILENT ? item.with(Lease.LIVE) : item);
  }

  private static Map<String, Item> contents(ServedNamespace ns) {
    Map<String, Item> items = new TreeMap<>();
    for (CheckedFile file : ns.checkTree("/")) {
      FileStatus status = file.getStatus();
      List<Long> blocks = file.getBlocksList().stream().map(CheckedBlock::getLength).toList();
      Item item =
          new Item(status.getDirectory(), blocks, status.getOpen() ? Lease.LIVE : Lease.NONE);
      assertThat(status.getLength()).isEqualTo(item.length());
      items.put(status.getPath(), item);
    }
    return items;
  }
}
