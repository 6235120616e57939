package io.afterimage.daemon.receiver;

import io.afterimage.core.Secret;
import io.afterimage.core.pki.KeyStores;
import jakarta.mail.Address;
import jakarta.mail.MessagingException;
import jakarta.mail.Session;
import jakarta.mail.Transport;
import jakarta.mail.internet.MimeMessage;
import java.net.URI;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** An SMTP server, which gets nothing until TLS has proved that it is the one in the URL. */
public final class MailServer {
  static final int TIMEOUT_SECONDS = 30;
  private static final int TLS_PORT = 465;
  private static final int STARTTLS_PORT = 587;

  /** What the server asks for before it takes mail. */
  public record Credentials(String user, Secret password) {}

  private final Properties settings = new Properties();
  private final @Nullable Credentials account;

  /**
   * @param url {@code smtps} for TLS from the start, or {@code smtp} for STARTTLS
   * @param authorities empty for Java's own trust store
   */
  public MailServer(URI url, @Nullable Credentials account, List<X509Certificate> authorities) {
    this.account = account;
    boolean startsPlain = url.getScheme().equalsIgnoreCase("smtp");
    int usualPort = startsPlain ? STARTTLS_PORT : TLS_PORT;
    set("host", url.getHost());
    set("port", url.getPort() < 0 ? usualPort : url.getPort());
    set("auth", account != null);
    set("connectiontimeout", TIMEOUT_SECONDS * 1000);
    set("timeout", TIMEOUT_SECONDS * 1000);
    set("quitwait", false);
    set("ssl.enable", !startsPlain);
    set("starttls.enable", startsPlain);
    set("starttls.required", startsPlain);
    set("ssl.checkserveridentity", true);
    // Otherwise a certificate that the authorities did not sign gets a second try with Java's own.
    set("socketFactory.fallback", false);
    settings.put(
        "mail.smtp.ssl.socketFactory",
        KeyStores.clientContext(authorities, null).getSocketFactory());
  }

  Session newSession() {
    return Session.getInstance(settings);
  }

  /** Connects anew. If the server refuses any of the recipients, none gets the mail. */
  void send(MimeMessage mail, List<? extends Address> recipients) throws MessagingException {
    try (Transport transport = mail.getSession().getTransport("smtp")) {
      if (account == null) {
        transport.connect();
      } else {
        transport.connect(account.user(), account.password().value());
      }
      transport.sendMessage(mail, recipients.toArray(Address[]::new));
    }
  }

  private void set(String name, Object value) {
    settings.setProperty("mail.smtp." + name, value.toString());
  }
}
