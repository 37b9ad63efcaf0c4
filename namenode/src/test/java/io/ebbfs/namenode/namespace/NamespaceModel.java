package io.ebbfs.namenode.namespace;

import static io.ebbfs.proto.ErrorCode.ALREADY_EXISTS;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.IS_A_DIRECTORY;
import static io.ebbfs.proto.ErrorCode.NOT_A_DIRECTORY;
import static io.ebbfs.proto.ErrorCode.NOT_EMPTY;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.REFUSED;

import io.ebbfs.proto.ErrorCode;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What a namespace should hold, as a map from each path. A call returns its refusal, or null. */
final class NamespaceModel {
  enum Lease {
    NONE,
    LIVE,
    /** Past the soft limit. */
    SILENT
  }

  /** A directory, or a file with the lengths of its blocks. */
  record Item(boolean directory, List<Long> blocks, Lease lease) {
    long length() {
      return blocks.stream().mapToLong(Long::longValue).sum();
    }

    Item with(Lease next) {
      return new Item(directory, blocks, next);
    }
  }

  private static final Item DIRECTORY = new Item(true, List.of(), Lease.NONE);

  final Map<String, Item> items = new TreeMap<>(Map.of("/", DIRECTORY));

  ErrorCode mkdir(String path, boolean parents) {
    if (items.containsKey(path)) {
      return parents && isDirectory(path) ? null : ALREADY_EXISTS;
    }
    return parents || isDirectory(parent(path)) ? put(path, DIRECTORY) : NOT_FOUND;
  }

  ErrorCode write(String path, boolean overwrite, List<Long> blocks, boolean leftOpen) {
    if (isDirectory(path)) {
      return IS_A_DIRECTORY;
    }
    return items.containsKey(path) && !overwrite
        ? ALREADY_EXISTS
        : putWritten(path, blocks, leftOpen);
  }

  ErrorCode append(String path, List<Long> blocks, boolean leftOpen) {
    ErrorCode refusal = takeOver(path);
    return refusal != null
        ? refusal
        : putWritten(
            path,
            Stream.concat(items.get(path).blocks.stream(), blocks.stream()).toList(),
            leftOpen);
  }

  ErrorCode truncate(String path, long length) {
    ErrorCode refusal = takeOver(path);
    if (refusal != null) {
      return refusal;
    } else if (length > items.get(path).length()) {
      return INVALID_ARGUMENT;
    }
    List<Long> kept = new ArrayList<>();
    long left = length;
    for (long block : items.get(path).blocks) {
      if (left > 0) {
        kept.add(Math.min(block, left));
      }
      left -= block;
    }
    return put(path, new Item(false, kept, Lease.NONE));
  }

  ErrorCode recoverLease(String path) {
    if (!items.containsKey(path)) {
      return NOT_FOUND;
    }
    return isDirectory(path) ? IS_A_DIRECTORY : put(path, items.get(path).with(Lease.NONE));
  }

  /** One client holds all the leases. */
  void setLeases(Lease lease) {
    items.replaceAll((path, item) -> item.lease == Lease.NONE ? item : item.with(lease));
  }

  ErrorCode delete(String path, boolean recursive) {
    if (!recursive && tree(path).size() > 1) {
      return NOT_EMPTY;
    }
    return items.keySet().removeAll(tree(path)) ? null : NOT_FOUND;
  }

  ErrorCode rename(String source, String target, boolean overwrite) {
    if (!items.containsKey(source)) {
      return NOT_FOUND;
    } else if (isBelowAFile(target)) {
      return NOT_A_DIRECTORY;
    } else if (target.startsWith(source + "/")) {
      return INVALID_ARGUMENT;
    } else if (!isDirectory(parent(target))) {
      return NOT_FOUND;
    } else if (isDirectory(target) && !isDirectory(source)) {
      return IS_A_DIRECTORY;
    } else if (items.containsKey(target) && !overwrite) {
      return ALREADY_EXISTS;
    } else if (items.containsKey(target) && isDirectory(source) && !isDirectory(target)) {
      return NOT_A_DIRECTORY;
    } else if (!source.equals(target) && tree(target).size() > 1) {
      return NOT_EMPTY;
    }
    tree(source)
        .forEach(path -> items.put(target + path.substring(source.length()), items.remove(path)));
    return null;
  }

  List<String> files() {
    return items.keySet().stream().filter(path -> !isDirectory(path)).toList();
  }

  boolean isBelowAFile(String path) {
    return files().stream().anyMatch(file -> path.startsWith(file + "/"));
  }

  private ErrorCode takeOver(String path) {
    return items.containsKey(path) && items.get(path).lease == Lease.LIVE
        ? REFUSED
        : recoverLease(path);
  }

  private ErrorCode putWritten(String path, List<Long> blocks, boolean leftOpen) {
    setLeases(Lease.LIVE);
    return put(path, new Item(false, blocks, leftOpen ? Lease.LIVE : Lease.NONE));
  }

  private ErrorCode put(String path, Item item) {
    items.put(path, item);
    return items.containsKey(parent(path)) ? null : put(parent(path), DIRECTORY);
  }

  private List<String> tree(String top) {
    return items.keySet().stream().filter(path -> (path + "/").startsWith(top + "/")).toList();
  }

  private boolean isDirectory(String path) {
    return DIRECTORY.equals(items.get(path));
  }

  private static String parent(String path) {
    return path.substring(0, Math.max(1, path.lastIndexOf('/')));
  }
}
