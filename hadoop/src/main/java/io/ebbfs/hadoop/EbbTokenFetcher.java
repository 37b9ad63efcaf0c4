package io.ebbfs.hadoop;

import java.io.IOException;
import java.net.URI;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.security.Credentials;
import org.apache.hadoop.security.token.DtFetcher;
import org.apache.hadoop.security.token.Token;
import org.jspecify.annotations.Nullable;

/** Serves {@code hadoop dtutil get ebb://...}. */
public final class EbbTokenFetcher implements DtFetcher {
  /** For the service loader. */
  public EbbTokenFetcher() {}

  @Override
  public Text getServiceName() {
    return new Text(Cluster.SCHEME);
  }

  @Override
  public boolean isTokenRequired() {
    return true;
  }

  @Override
  public Token<?> addDelegationTokens(
      Configuration conf, Credentials credentials, @Nullable String renewer, String url)
      throws IOException {
    Token<?> token = FileSystem.get(URI.create(url), conf).getDelegationToken(renewer);
    credentials.addToken(token.getService(), token);
    return token;
  }
}
