package io.ebbfs.common;

import static com.google.common.base.Preconditions.checkState;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import com.google.common.base.Utf8;
import com.google.common.collect.ImmutableList;
import org.jspecify.annotations.Nullable;

/**
 * An absolute path in Ebb. A name is any Unicode text without {@code /} or NUL, other than {@code
 * .} and {@code ..}. Names are kept exactly as given: nothing is escaped, folded or normalised.
 */
public final class EbbPath {
  public static final EbbPath ROOT = new EbbPath(ImmutableList.of());
  private static final Splitter NAMES = Splitter.on('/').omitEmptyStrings();

  private final ImmutableList<String> names;

  private EbbPath(ImmutableList<String> names) {
    this.names = names;
  }

  /** Reads an absolute path. Repeated and trailing slashes mean nothing. */
  public static EbbPath of(String text) throws EbbException {
    if (!text.startsWith("/")) {
      throw invalid(text, "it must start with /");
    }
    if (text.indexOf('\0') >= 0 || !UTF_8.newEncoder().canEncode(text)) {
      throw invalid(text, "it holds a NUL or a broken Unicode character");
    }
    if (Utf8.encodedLength(text) > Limits.MAX_PATH_BYTES) {
      throw invalid(text, "it is longer than " + Limits.MAX_PATH_BYTES + " bytes");
    }
    ImmutableList<String> names = ImmutableList.copyOf(NAMES.split(text));
    if (names.size() > Limits.MAX_PATH_DEPTH) {
      throw invalid(text, "it is more than " + Limits.MAX_PATH_DEPTH + " levels deep");
    }
    for (String name : names) {
      if (name.equals(".") || name.equals("..")) {
        throw invalid(text, "'" + name + "' cannot be a name");
      }
      if (Utf8.encodedLength(name) > Limits.MAX_NAME_BYTES) {
        throw invalid(text, "a name is longer than " + Limits.MAX_NAME_BYTES + " bytes");
      }
    }
    return new EbbPath(names);
  }

  /** For text that is put together from stored names, which were checked when they were given. */
  public static EbbPath ofStored(String text) {
    return new EbbPath(ImmutableList.copyOf(NAMES.split(text)));
  }

  private static EbbException invalid(String text, String why) {
    return new EbbException(
        INVALID_ARGUMENT, "'%s' is not a valid path: %s.", Ascii.truncate(text, 200, "..."), why);
  }

  /** The path of {@code relative}, one name or several, below this one. */
  public EbbPath resolve(String relative) throws EbbException {
    return of(isRoot() ? "/" + relative : this + "/" + relative);
  }

  public ImmutableList<String> names() {
    return names;
  }

  public boolean isRoot() {
    return names.isEmpty();
  }

  /** The last name, which is empty for the root. */
  public String name() {
    return isRoot() ? "" : names.get(names.size() - 1);
  }

  public EbbPath parent() {
    checkState(!isRoot(), "the root has no parent");
    return new EbbPath(names.subList(0, names.size() - 1));
  }

  /** Whether this is {@code ancestor} or lies below it. */
  public boolean startsWith(EbbPath ancestor) {
    int depth = ancestor.names.size();
    return names.size() >= depth && names.subList(0, depth).equals(ancestor.names);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof EbbPath path && names.equals(path.names);
  }

  @Override
  public int hashCode() {
    return names.hashCode();
  }

  @Override
  public String toString() {
    return "/" + String.join("/", names);
  }
}
