package io.ebbfs.common.security;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static io.ebbfs.proto.ErrorCode.NOT_FOUND;
import static io.ebbfs.proto.ErrorCode.UNAUTHENTICATED;

import com.google.common.base.Throwables;
import io.ebbfs.common.EbbException;
import io.ebbfs.common.config.Config;
import io.ebbfs.common.config.Settings;
import io.ebbfs.common.text.Causes;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLException;

/** Ebb's TLS: version 1.3, a client checks the server's name, and a token names the client. */
public final class Tls {
  public static final String VERSION = "TLSv1.3";

  private Tls() {}

  /** An engine made from it must be given the peer's host, which it then checks. */
  public static SslContextBuilder forClient(Config config) throws EbbException {
    return SslContextBuilder.forClient()
        .protocols(VERSION)
        .endpointIdentificationAlgorithm("HTTPS")
        .trustManager(authorities(config));
  }

  /** The certificates by which a client checks those of servers. */
  public static List<X509Certificate> authorities(Config config) throws EbbException {
    if (!config.authorities().isEmpty()) {
      return config.authorities();
    }
    Path file = config.get(Settings.TLS_AUTHORITIES);
    if (Files.notExists(file)) {
      throw new EbbException(
          NOT_FOUND,
          "That address needs TLS, and there is no %s to check its certificate by; copy it from a"
              + " namenode's conf directory, or name your own in %s.",
          file,
          Settings.TLS_AUTHORITIES.key());
    }
    return Pem.certificates(file);
  }

  public static SslContextBuilder forServer(Config config) throws EbbException {
    HostCertificate host = HostCertificate.load(config);
    return SslContextBuilder.forServer(host.key(), host.chain()).protocols(VERSION);
  }

  /** For a server that takes the JDK's form of the host's certificate and key. */
  public static KeyManagerFactory hostKeys(Config config) throws EbbException {
    HostCertificate host = HostCertificate.load(config);
    char[] noPassword = {};
    try {
      // The store never leaves memory, and PKCS12 would spend time on stretching its password.
      KeyStore store = KeyStore.getInstance("JKS");
      store.load(null, null);
      store.setKeyEntry("host", host.key(), noPassword, host.chain().toArray(Certificate[]::new));
      KeyManagerFactory keys =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keys.init(store, noPassword);
      return keys;
    } catch (GeneralSecurityException | IOException e) {
      throw cannotSetUp(e);
    }
  }

  public static SslContext build(SslContextBuilder builder) throws EbbException {
    try {
      return builder.build();
    } catch (SSLException e) {
      throw cannotSetUp(e);
    }
  }

  private static EbbException cannotSetUp(Exception e) {
    return new EbbException(
            INVALID_ARGUMENT, "Cannot set up TLS (%s); use an RSA or EC key.", Causes.of(e))
        .causedBy(e);
  }

  /**
   * Words for a handshake that will fail again however often it is tried.
   *
   * @param peer for example "the namenode at nn1:8020"
   */
  public static Optional<EbbException> explain(Throwable thrown, String peer) {
    for (Throwable cause : Throwables.getCausalChain(thrown)) {
      if (cause instanceof CertificateException) {
        return Optional.of(
            new EbbException(
                    UNAUTHENTICATED,
                    "Cannot trust %s (%s); its certificate must be for that very name, and come"
                        + " from an authority in %s.",
                    peer,
                    Causes.of(cause).replaceFirst("\\.$", ""),
                    Settings.TLS_AUTHORITIES.key())
                .causedBy(thrown));
      } else if (cause instanceof NotSslRecordException || saysNotTls(cause)) {
        // Its words are a dump of the bytes, so it is not kept as the cause.
        return Optional.of(
            new EbbException(
                UNAUTHENTICATED,
                "Cannot trust %s, which does not use TLS; give both ends the same %s.",
                peer,
                Settings.TLS.key()));
      }
    }
    return Optional.empty();
  }

  private static boolean saysNotTls(Throwable cause) {
    return cause instanceof SSLException
        && String.valueOf(cause.getMessage()).contains("WRONG_VERSION_NUMBER");
  }
}
