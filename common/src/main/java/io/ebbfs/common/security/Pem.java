package io.ebbfs.common.security;

import static io.ebbfs.proto.ErrorCode.INVALID_ARGUMENT;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.ebbfs.common.EbbException;
import io.ebbfs.common.text.TextFile;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.security.PrivateKey;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.openssl.jcajce.JcaPEMWriter;
import org.bouncycastle.openssl.jcajce.JcaPKCS8Generator;

/** Certificates and keys as text. One file may hold both. */
public final class Pem {
  private static final long MAX_FILE_BYTES = 4 << 20;

  private Pem() {}

  /** In the order of the file, and at least one. */
  public static List<X509Certificate> certificates(Path file) throws EbbException {
    return certificates(String.join("\n", blocks(file, "CERTIFICATE")), file.toString());
  }

  static List<X509Certificate> certificates(String blocks, String file) throws EbbException {
    try {
      List<X509Certificate> found =
          CertificateFactory.getInstance("X.509")
              .generateCertificates(new ByteArrayInputStream(blocks.getBytes(UTF_8)))
              .stream()
              .map(X509Certificate.class::cast)
              .toList();
      if (!found.isEmpty()) {
        return found;
      }
    } catch (CertificateException e) {
      throw new EbbException(
              INVALID_ARGUMENT, "A certificate in %s is damaged; copy the file again.", file)
          .causedBy(e);
    }
    throw new EbbException(
        INVALID_ARGUMENT, "%s holds no certificate; it must be in PEM format.", file);
  }

  public static PrivateKey key(Path file) throws EbbException {
    List<String> blocks = blocks(file, "(?:EC |RSA )?PRIVATE KEY");
    try (PEMParser parser = new PEMParser(new StringReader(String.join("\n", blocks)))) {
      Object found = parser.readObject();
      Object key = found instanceof PEMKeyPair pair ? pair.getPrivateKeyInfo() : found;
      if (key instanceof PrivateKeyInfo info) {
        return new JcaPEMKeyConverter()
            .setAlgorithmMapping(X9ObjectIdentifiers.id_ecPublicKey, "EC")
            .getPrivateKey(info);
      }
    } catch (IOException | IllegalStateException e) {
      // The parser's words may quote the key.
    }
    throw new EbbException(
        INVALID_ARGUMENT,
        "%s holds no private key that Ebb can read; it must be in PEM format, with no passphrase.",
        file);
  }

  private static List<String> blocks(Path file, String label) throws EbbException {
    return Pattern.compile("(?s)-----BEGIN (" + label + ")-----.*?-----END \\1-----")
        .matcher(TextFile.read(file, MAX_FILE_BYTES))
        .results()
        .map(MatchResult::group)
        .toList();
  }

  /** Takes certificates and private keys. */
  static String text(Object... objects) {
    StringWriter text = new StringWriter();
    try (JcaPEMWriter writer = new JcaPEMWriter(text)) {
      for (Object each : objects) {
        writer.writeObject(
            each instanceof PrivateKey key ? new JcaPKCS8Generator(key, null) : each);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return text.toString();
  }
}
