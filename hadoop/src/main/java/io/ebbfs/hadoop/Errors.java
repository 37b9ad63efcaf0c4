package io.ebbfs.hadoop;

import io.ebbfs.common.EbbException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import org.apache.hadoop.fs.ChecksumException;
import org.apache.hadoop.fs.ClusterStorageCapacityExceededException;
import org.apache.hadoop.fs.FileAlreadyExistsException;
import org.apache.hadoop.fs.ParentNotDirectoryException;
import org.apache.hadoop.security.AccessControlException;

/** Ebb's failures, as the exceptions that programs written for HDFS catch. */
final class Errors {
  @FunctionalInterface
  interface Call<T> {
    T run() throws IOException;
  }

  @FunctionalInterface
  interface Change {
    void run() throws IOException;
  }

  private Errors() {}

  /** For a call on what must exist. */
  static <T> T finding(Call<T> call) throws IOException {
    try {
      return call.run();
    } catch (EbbException e) {
      throw of(e);
    }
  }

  static void changing(Change change) throws IOException {
    try {
      change.run();
    } catch (EbbException e) {
      throw of(e);
    }
  }

  static IOException of(EbbException e) {
    String message = e.getMessage();
    return causedBy(
        e,
        switch (e.code()) {
          case NOT_FOUND, NOT_A_DIRECTORY ->
              new FileNotFoundException("File does not exist: " + message);
          case IS_A_DIRECTORY -> new FileNotFoundException("Path is not a file: " + message);
          case ALREADY_EXISTS -> new FileAlreadyExistsException(message);
          case PERMISSION_DENIED, UNAUTHENTICATED -> new AccessControlException(message);
          case CHECKSUM_MISMATCH -> new ChecksumException(message, 0);
          case NO_SPACE -> new ClusterStorageCapacityExceededException(message);
          default ->
              Thread.currentThread().isInterrupted()
                  ? new InterruptedIOException(message)
                  : new IOException(message);
        });
  }

  /** For a call that gives something a name, to which what exists is an obstacle. */
  static IOException ofNaming(EbbException e) {
    return switch (e.code()) {
      case NOT_A_DIRECTORY -> causedBy(e, new ParentNotDirectoryException(e.getMessage()));
      case IS_A_DIRECTORY -> causedBy(e, new FileAlreadyExistsException(e.getMessage()));
      default -> of(e);
    };
  }

  private static IOException causedBy(EbbException cause, IOException translated) {
    translated.initCause(cause);
    return translated;
  }
}
