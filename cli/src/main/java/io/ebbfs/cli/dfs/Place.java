package io.ebbfs.cli.dfs;

import static io.ebbfs.proto.ErrorCode.NOT_FOUND;

import io.ebbfs.common.EbbException;
import java.io.IOException;
import java.io.InputStream;
import java.util.Optional;

/** A path that may or may not exist, on a local disk or in Ebb. Its text is the path. */
public sealed interface Place permits LocalPlace, EbbPlace {
  enum Kind {
    FILE,
    DIRECTORY,
    /** A pipe, a socket or a device. */
    SPECIAL
  }

  /**
   * What is at a place.
   *
   * @param identity equal for two ways to the same directory
   */
  record Entry(Place place, Kind kind, long length, Object identity) {
    boolean isDirectory() {
      return kind == Kind.DIRECTORY;
    }
  }

  /** Takes a directory's children one at a time. */
  @FunctionalInterface
  interface Visitor {
    void visit(Place child) throws IOException;
  }

  /** Empty if the path has no name of its own, as with {@code /} and {@code .}. */
  String name();

  Place child(String name) throws EbbException;

  Optional<Entry> find() throws EbbException;

  default Entry get() throws EbbException {
    return find()
        .orElseThrow(() -> new EbbException(NOT_FOUND, "%s: No such file or directory.", this));
  }

  /** Visits a directory's children in the order of their names. */
  void list(Visitor visitor) throws IOException;

  InputStream open() throws IOException;

  /** Accepts a directory that exists. */
  void makeDirectory() throws IOException;

  /** Stores a whole file, or fails and leaves what was there. An unknown length is given as 0. */
  void store(InputStream content, long likelyLength, boolean overwrite) throws IOException;
}
