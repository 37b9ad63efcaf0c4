package io.ebbfs.cli.shell;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.PrettyPrinter;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.io.CharacterEscapes;
import com.fasterxml.jackson.core.io.SerializedString;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.MinimalPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import io.ebbfs.common.text.Printable;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** Writes JSON as it is made, so that a long listing is never held in memory. */
public final class Json {
  /** Writes the fields of the one object that a command prints. */
  @FunctionalInterface
  public interface Document {
    void writeFields(JsonGenerator json) throws IOException;
  }

  /** Writes the fields of the object that stands for one item of a list. */
  @FunctionalInterface
  public interface Fields<T> {
    void write(JsonGenerator json, T item) throws IOException;
  }

  private Json() {}

  public static void writeStrings(JsonGenerator json, String field, Iterable<String> values)
      throws IOException {
    json.writeArrayFieldStart(field);
    for (String value : values) {
      json.writeString(value);
    }
    json.writeEndArray();
  }

  public static void writeObject(JsonGenerator json, String field, Document value)
      throws IOException {
    json.writeObjectFieldStart(field);
    value.writeFields(json);
    json.writeEndObject();
  }

  /** An array with an object for each item. */
  public static <T> void writeObjects(
      JsonGenerator json, String field, Iterable<T> items, Fields<T> fields) throws IOException {
    json.writeArrayFieldStart(field);
    for (T item : items) {
      json.writeStartObject();
      fields.write(json, item);
      json.writeEndObject();
    }
    json.writeEndArray();
  }

  /** On one line. */
  public static byte[] bytesOf(Document document) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try {
      writeLine(document, bytes);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return bytes.toByteArray();
  }

  static void write(Document document, OutputStream out) throws IOException {
    Separators separators =
        Separators.createDefaultInstance()
            .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
            .withArrayEmptySeparator("");
    write(
        document,
        out,
        new DefaultPrettyPrinter(separators)
            .withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE));
  }

  static void writeLine(Document document, OutputStream out) throws IOException {
    write(document, out, new MinimalPrettyPrinter());
  }

  private static void write(Document document, OutputStream out, PrettyPrinter layout)
      throws IOException {
    JsonGenerator json =
        new JsonFactory()
            .createGenerator(new OutputStreamWriter(out, UTF_8))
            .setCharacterEscapes(new PrintableEscapes())
            .setPrettyPrinter(layout);
    json.writeStartObject();
    document.writeFields(json);
    // Not reached on a failure, so that half an answer is never valid JSON.
    json.writeEndObject();
    json.writeRaw('\n');
    json.close();
  }

  /** {@link Printable}'s escapes are JSON's too, so a parser gets the text back unchanged. */
  private static final class PrintableEscapes extends CharacterEscapes {
    private static final int DELETE = 0x7f;

    @Override
    public int[] getEscapeCodesForAscii() {
      int[] escapes = standardAsciiEscapesForJSON();
      escapes[DELETE] = ESCAPE_STANDARD;
      return escapes;
    }

    @Override
    public @Nullable SerializableString getEscapeSequence(int character) {
      String printable = Printable.of(Character.toString(character));
      return printable.length() == 1 ? null : new SerializedString(printable);
    }
  }
}
