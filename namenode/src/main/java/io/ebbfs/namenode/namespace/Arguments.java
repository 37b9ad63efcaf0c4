package io.ebbfs.namenode.namespace;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;

import io.ebbfs.common.Checksums;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.common.Limits;
import io.ebbfs.common.text.Units;
import java.util.List;
import java.util.Map;

/** Checks of the values in requests. */
final class Arguments {
  private static final int MAX_ID_CHARS = 256;
  private static final int MAX_EXCLUDED_NODES = 10_000;
  private static final int MAX_MODE = 01777;

  private Arguments() {}

  static String client(String client) throws EbbException {
    if (client.isEmpty() || client.length() > MAX_ID_CHARS) {
      throw new EbbException(
          INVALID_ARGUMENT, "A call needs a client id of 1 to %d characters.", MAX_ID_CHARS);
    }
    return client;
  }

  static String principal(EbbPath path, String name) throws EbbException {
    if (name.isEmpty() || name.length() > MAX_ID_CHARS) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "%s: An owner or group needs a name of 1 to %d characters.",
          path,
          MAX_ID_CHARS);
    }
    return name;
  }

  static void checkExcluded(List<String> nodes) throws EbbException {
    if (nodes.size() > MAX_EXCLUDED_NODES
        || nodes.stream().anyMatch(id -> id.length() > MAX_ID_CHARS)) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "A writer excludes at most %d datanodes, by ids of up to %d characters.",
          MAX_EXCLUDED_NODES,
          MAX_ID_CHARS);
    }
  }

  /** Each level of each source is a row that the writer reads while all other changes wait. */
  static void checkJoinable(EbbPath target, List<String> sources) throws EbbException {
    if (sources.isEmpty() || sources.size() > Limits.MAX_CONCAT_SOURCES) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "%s: Cannot join %d files to it; name from 1 to %d at a time.",
          target,
          sources.size(),
          Limits.MAX_CONCAT_SOURCES);
    }
    int levels = 0;
    for (String source : sources) {
      levels += EbbPath.of(source).names().size();
      if (levels > Limits.MAX_CONCAT_LEVELS) {
        throw new EbbException(
            INVALID_ARGUMENT,
            "%s: The paths to join have over %d levels between them; name fewer at a time.",
            target,
            Limits.MAX_CONCAT_LEVELS);
      }
    }
  }

  static String startAfter(EbbPath path, String name) throws EbbException {
    if (name.length() > Limits.MAX_NAME_BYTES) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "%s: A listing goes on after a name, which has at most %d bytes.",
          path,
          Limits.MAX_NAME_BYTES);
    }
    return name;
  }

  static void checkTags(EbbPath path, Map<String, String> tags) throws EbbException {
    if (tags.size() > Limits.MAX_TAGS
        || tags.containsKey("")
        || tags.entrySet().stream()
            .anyMatch(
                tag ->
                    Math.max(tag.getKey().length(), tag.getValue().length())
                        > Limits.MAX_TAG_CHARS)) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "%s: A version has at most %d tags, each with a key of 1 to %d characters and a value of"
              + " no more.",
          path,
          Limits.MAX_TAGS,
          Limits.MAX_TAG_CHARS);
    }
  }

  static int mode(EbbPath path, int mode) throws EbbException {
    if (mode < 0 || mode > MAX_MODE) {
      throw new EbbException(
          INVALID_ARGUMENT, "%s: Mode %o is not between 0 and %o.", path, mode, MAX_MODE);
    }
    return mode;
  }

  static int replication(EbbPath path, int copies) throws EbbException {
    if (copies < 1 || copies > Limits.MAX_REPLICATION) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "%s: Replication %d is not between 1 and %d.",
          path,
          copies,
          Limits.MAX_REPLICATION);
    }
    return copies;
  }

  static long blockSize(EbbPath path, long bytes) throws EbbException {
    if (!Limits.isBlockSize(bytes)) {
      throw new EbbException(
          INVALID_ARGUMENT,
          "%s: Block size %d is not a multiple of %s, up to %s.",
          path,
          bytes,
          Units.size(Checksums.CHUNK_BYTES),
          Units.size(Limits.MAX_BLOCK_BYTES));
    }
    return bytes;
  }
}
