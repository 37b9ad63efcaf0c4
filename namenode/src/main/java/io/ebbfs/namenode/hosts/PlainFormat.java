package io.ebbfs.namenode.hosts;

import static io.ebbfs.namenode.hosts.HostsFile.quote;
import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import io.ebbfs.common.EbbException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;

/** Entries with spaces, commas or semicolons between them, and comments from {@code #} on. */
final class PlainFormat {
  private static final Splitter WORDS =
      Splitter.on(CharMatcher.whitespace().or(CharMatcher.anyOf(",;"))).omitEmptyStrings();

  private PlainFormat() {}

  static List<Listing> parse(HostsFile file) throws EbbException {
    List<Listing> listings = new ArrayList<>();
    Iterator<String> lines = HostEntry.visible(file.text()).lines().iterator();
    for (int line = 1; lines.hasNext(); line++) {
      String text = withoutComment(lines.next());
      for (String word : WORDS.split(text)) {
        // Other formats comment a line out this way, and reading it would drain a node.
        if (text.startsWith(";")) {
          throw refusal(file, line, "';' does not start a comment; use '#', or remove it");
        }
        listings.add(new Listing(entry(word, file, line), file.name(), line));
        file.checkEntryCount(listings.size());
      }
    }
    return listings;
  }

  private static String withoutComment(String line) {
    int comment = line.indexOf('#');
    return CharMatcher.whitespace().trimFrom(comment < 0 ? line : line.substring(0, comment));
  }

  private static HostEntry entry(String word, HostsFile file, int line) throws EbbException {
    try {
      return HostEntry.parse(word);
    } catch (IllegalArgumentException e) {
      boolean json = word.equals("[") || word.startsWith("[{") || word.startsWith("{");
      String why = json ? "JSON is read only from a dfs.hosts that ends in .json" : e.getMessage();
      throw refusal(file, line, quote(word) + " is not a valid entry; " + why).causedBy(e);
    }
  }

  private static EbbException refusal(HostsFile file, int line, String why) {
    return new EbbException(INVALID_ARGUMENT, "%s, line %d: %s.", file.name(), line, why);
  }
}
