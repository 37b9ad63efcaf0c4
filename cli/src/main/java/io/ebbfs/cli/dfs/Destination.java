package io.ebbfs.cli.dfs;

import static io.ebbfs.proto.ErrorCode.NOT_A_DIRECTORY;

import io.ebbfs.common.EbbException;
import java.util.Optional;

/** The last argument of a copy or a move: a directory to go into, or else the new name. */
record Destination(Place place, boolean isDirectory) {
  static Destination of(Place place, String argument, boolean severalSources) throws EbbException {
    Optional<Place.Entry> entry = place.find();
    boolean isDirectory = entry.filter(Place.Entry::isDirectory).isPresent();
    if (!isDirectory && (severalSources || argument.endsWith("/"))) {
      throw new EbbException(
          NOT_A_DIRECTORY,
          "%s must be a directory %s, but it %s.",
          place,
          severalSources ? "to take several sources" : "as it ends in /",
          entry.isPresent() ? "is a file" : "does not exist; make it first");
    }
    return new Destination(place, isDirectory);
  }

  /** A source with no name of its own, such as {@code .}, stands for its contents. */
  Place targetFor(Place source) throws EbbException {
    return isDirectory && !source.name().isEmpty() ? place.child(source.name()) : place;
  }
}
