package io.ebbfs.hadoop;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.EbbPath;
import io.ebbfs.proto.ErrorCode;
import java.io.IOException;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.fs.PathIsNotEmptyDirectoryException;
import org.apache.hadoop.fs.permission.FsPermission;

/** Makes, renames and deletes, with the answers that HDFS gives where a path is in the way. */
final class TreeChanges {
  private final CountedClient client;
  private final Names names;

  TreeChanges(CountedClient client, Names names) {
    this.client = client;
    this.names = names;
  }

  /** One that exists is no failure. */
  void makeDirectory(Path path, FsPermission mode, boolean withParents) throws IOException {
    try {
      if (withParents) {
        client.forChange().mkdirs(names.inEbb(path), mode.toShort());
      } else {
        client.forChange().mkdir(names.inEbb(path), mode.toShort());
      }
    } catch (EbbException e) {
      if (withParents
          || e.code() != ErrorCode.ALREADY_EXISTS
          || !Errors.finding(() -> client.forRead().status(names.inEbb(path))).getDirectory()) {
        throw Errors.ofNaming(e);
      }
    }
  }

  /** Moves into a target that is a directory, and is false where the paths do not allow it. */
  boolean move(Path source, Path target) throws IOException {
    EbbPath from = Errors.finding(() -> names.inEbb(source));
    EbbPath to = Errors.finding(() -> names.inEbb(target));
    try {
      client.forChange().move(from, to);
      return true;
    } catch (EbbException e) {
      boolean intoItself = to.startsWith(from);
      return switch (e.code()) {
        case NOT_FOUND, ALREADY_EXISTS, IS_A_DIRECTORY -> false;
        case INVALID_ARGUMENT, REFUSED -> {
          if (!intoItself) {
            throw Errors.of(e);
          }
          yield false;
        }
        default -> throw Errors.ofNaming(e);
      };
    }
  }

  /** The target is the new name itself. */
  void rename(Path source, Path target, boolean overwrite) throws IOException {
    try {
      if (names.inEbb(source).equals(names.inEbb(target))) {
        throw new FileAlreadyExistsException("The source and the target are both " + source + ".");
      }
      client.forChange().rename(names.inEbb(source), names.inEbb(target), overwrite);
    } catch (EbbException e) {
      throw Errors.ofNaming(e);
    }
  }

  /** False if there is nothing at the path, and for the root, which stays as it is. */
  boolean delete(Path path, boolean recursive) throws IOException {
    try {
      EbbPath target = names.inEbb(path);
      if (target.isRoot()) {
        if (!recursive && client.forRead().list(target).hasNext()) {
          throw new PathIsNotEmptyDirectoryException(path.toString());
        }
        return false;
      }
      client.forChange().delete(target, recursive);
      return true;
    } catch (EbbException e) {
      return switch (e.code()) {
        case NOT_FOUND, NOT_A_DIRECTORY -> false;
        case NOT_EMPTY -> throw new PathIsNotEmptyDirectoryException(path.toString());
        default -> throw Errors.of(e);
      };
    }
  }
}
