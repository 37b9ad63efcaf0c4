package io.ebbfs.testcluster.chaos;

import static io.ebbfs.proto.ErrorCode.ALREADY_EXISTS;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;

import io.ebbfs.client.EbbClient;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.ErrorCode;
import java.util.Collection;
import java.util.List;
import java.util.Random;
import java.util.Set;

/** Races the other clients for a few names, and records each call. */
record Naming(EbbClient client, Collection<NameOperation> history, Random random) implements Actor {
  static final EbbPath DIRECTORY = EbbPath.ofStored("/names");

  private static final Set<ErrorCode> REFUSALS = Set.of(NOT_FOUND, ALREADY_EXISTS);

  @Override
  public void step() throws EbbException {
    NameOperation.Kind kind = Actor.pick(random, List.of(NameOperation.Kind.values()));
    int name = random.nextInt(NameOperation.NAMES);
    int argument =
        kind == NameOperation.Kind.RENAME
            ? (name + 1 + random.nextInt(NameOperation.NAMES - 1)) % NameOperation.NAMES
            : random.nextInt(01000);

    long began = System.nanoTime();
    int answer;
    try {
      answer = call(kind, pathOf(name), argument);
    } catch (EbbException e) {
      if (!REFUSALS.contains(e.code())) {
        throw e;
      }
      answer = NameOperation.REFUSED;
    }
    history.add(new NameOperation(kind, name, argument, answer, began, System.nanoTime()));
  }

  private int call(NameOperation.Kind kind, EbbPath path, int argument) throws EbbException {
    switch (kind) {
      case MKDIR -> client.mkdir(path, argument);
      case CHMOD -> client.setMode(path, argument);
      case RENAME -> client.rename(path, pathOf(argument), false);
      case DELETE -> client.delete(path, false);
      case STAT -> {
        return client.status(path).getMode();
      }
    }
    return NameOperation.DONE;
  }

  private static EbbPath pathOf(int name) throws EbbException {
    return DIRECTORY.resolve("n" + name);
  }
}
