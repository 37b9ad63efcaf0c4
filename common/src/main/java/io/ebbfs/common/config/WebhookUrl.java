package io.ebbfs.common.config;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;

/** Where to post. All but its host may be a secret, so no text or error of this shows the rest. */
public record WebhookUrl(URI uri) {
  private static final int MOST = 16;
  private static final int MAX_PORT = 65_535;
  private static final Splitter BETWEEN =
      Splitter.on(CharMatcher.whitespace().or(CharMatcher.is(','))).omitEmptyStrings();

  static List<WebhookUrl> parseAll(String text) {
    List<String> texts = BETWEEN.splitToList(text);
    checkArgument(texts.size() <= MOST, "the most is %s URLs", MOST);
    return texts.stream().map(each -> parse(each, texts.indexOf(each) + 1)).distinct().toList();
  }

  private static WebhookUrl parse(String text, int position) {
    String expected =
        "entry %s is not a URL such as https://host/path; leave out quotes and comments, and write a space or comma in a URL as %%20 or %%2C"
            .formatted(position);
    URI uri;
    try {
      uri = new URI(text);
    } catch (URISyntaxException quotesTheSecret) {
      throw new IllegalArgumentException(expected);
    }
    String scheme = Ascii.toLowerCase(String.valueOf(uri.getScheme()));
    checkArgument(
        (scheme.equals("http") || scheme.equals("https"))
            && uri.getHost() != null
            && uri.getPort() != 0
            && uri.getPort() <= MAX_PORT,
        expected);
    return new WebhookUrl(uri);
  }

  @Override
  public String toString() {
    String port = uri.getPort() < 0 ? "" : ":" + uri.getPort();
    return uri.getScheme() + "://" + uri.getHost() + port + "/...";
  }
}
