package io.ebbfs.common.text;

import com.google.common.base.Ascii;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import org.apache.commons.text.similarity.LevenshteinDistance;

/** Suggests what a misspelt word was meant to be. */
public final class Spelling {
  /** Longer than any name, and short enough to keep the comparison quick. */
  private static final int MAX_COMPARED = 300;

  private Spelling() {}

  /** The candidate that is the fewest edits from {@code word}, ignoring letter case. */
  public static Optional<String> nearest(String word, Collection<String> candidates) {
    LevenshteinDistance edits = LevenshteinDistance.getDefaultInstance();
    String lower = Ascii.truncate(word, MAX_COMPARED, "").toLowerCase(Locale.ROOT);
    return candidates.stream()
        .min(Comparator.comparingInt(name -> edits.apply(lower, name.toLowerCase(Locale.ROOT))));
  }
}
