package io.ebbfs.common.text;

import com.google.common.base.Throwables;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.Objects;

/** Words for a library's exception, to end a sentence such as "Cannot read FILE: ...". */
public final class Causes {
  private Causes() {}

  public static String of(Throwable failure) {
    Throwable root = Throwables.getRootCause(failure);
    // These have only the file's name as their message.
    if (root instanceof NoSuchFileException) {
      return "no such file or directory";
    } else if (root instanceof AccessDeniedException) {
      return "permission denied";
    } else if (root instanceof FileAlreadyExistsException) {
      return "a file of that name exists";
    } else if (root instanceof NotDirectoryException) {
      return "not a directory";
    }
    String words = root instanceof FileSystemException file ? file.getReason() : root.getMessage();
    return Objects.requireNonNullElse(words, root.getClass().getSimpleName());
  }
}
