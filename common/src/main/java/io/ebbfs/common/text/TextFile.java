package io.ebbfs.common.text;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.IO_ERROR;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.ebbfs.common.EbbException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;

/** Reads a UTF-8 file that a person edited. */
public final class TextFile {
  private static final char BYTE_ORDER_MARK = 0xfeff;

  private TextFile() {}

  /** The file's text without byte-order marks, which joined files have in the middle too. */
  public static String read(Path file, long maxBytes) throws EbbException {
    String text;
    try (InputStream in = Files.newInputStream(file)) {
      // The read itself is bounded, because a pipe or a growing file has no size to check.
      byte[] bytes = in.readNBytes(Math.toIntExact(maxBytes + 1));
      if (bytes.length > maxBytes) {
        throw new IOException("it is larger than the limit of " + Units.size(maxBytes));
      }
      text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException e) {
      throw notUtf8(file).causedBy(e);
    } catch (IOException e) {
      throw new EbbException(IO_ERROR, "Cannot read %s: %s.", file, Causes.of(e)).causedBy(e);
    }
    // UTF-16 without a byte-order mark decodes as UTF-8, with a NUL beside each letter.
    if (text.indexOf('\0') >= 0) {
      throw notUtf8(file);
    }
    return text.replace(String.valueOf(BYTE_ORDER_MARK), "");
  }

  private static EbbException notUtf8(Path file) {
    return new EbbException(INVALID_ARGUMENT, "%s is not UTF-8 text; save it as UTF-8.", file);
  }
}
