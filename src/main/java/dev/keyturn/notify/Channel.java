package dev.keyturn.notify;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.keyturn.base.BadInputException;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.PlainText;
import dev.keyturn.base.Secret;
import dev.keyturn.host.LocalCommand;
import dev.keyturn.host.Workstation;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.http.HttpClientFactory;
import dev.keyturn.net.tls.PeerCheck;
import dev.keyturn.net.tls.TrustedRoots;
import dev.keyturn.pki.file.Certificates;
import dev.keyturn.pki.x509.Cert;
import dev.keyturn.store.Table;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.util.List;
import okhttp3.HttpUrl;
import okhttp3.MediaType;
import okhttp3.Request;
import okhttp3.RequestBody;
import org.jspecify.annotations.Nullable;

/**
 * Where notifications go: to a webhook, or to a command.
 *
 * @param caPem the CAs of the webhook's server, or an empty text to trust the system's
 */
public record Channel(
        String name,
        @Nullable Secret url,
        String caPem,
        @Nullable LocalCommand command) {
    public static final Table<Channel> TABLE = new Table<>("notification-channels", Channel.class);
    private static final int LONGEST_REPLY = 1 << 20;

    /** The address is never repeated in a message, since whoever has it can post there. */
    public static Channel webhook(String name, Secret typed, List<X509Certificate> authorities) {
        String text = typed.reveal().strip();
        HttpUrl url = text.chars().anyMatch(Character::isWhitespace) ? null : HttpUrl.parse(text);
        if (url == null) {
            throw new BadInputException(
                    "that is not a webhook's address", "give the address alone, on one line, beginning with https://");
        }
        if (!url.isHttps() && !Endpoint.isLoopback(url.host())) {
            throw new BadInputException(
                    "plain HTTP to " + url.host() + " would expose the webhook's address",
                    "use https://; http:// is accepted only for a loopback address");
        }
        if (!url.username().isEmpty() || !url.password().isEmpty()) {
            throw new BadInputException(
                    "the webhook's address holds a user name", "send it with a command, such as curl, instead");
        }
        return new Channel(
                PlainText.requireName(name, "channel"),
                Secret.of(url.toString()),
                Certificates.join(authorities.stream().map(Cert::of).toList()),
                null);
    }

    public static Channel command(String name, String typed) {
        return new Channel(PlainText.requireName(name, "channel"), null, "", LocalCommand.of(typed, "the command"));
    }

    /** Returns the webhook's host, or the command. */
    public String target() {
        return command == null ? address().host() : command.text();
    }

    public String kind() {
        return command == null ? "webhook" : "command";
    }

    /** Throws unless it was taken. */
    public void send(Notification notification, Workstation workstation, Duration timeout) {
        StringBuilder json = new StringBuilder();
        notification.json().printTo(json::append);
        if (command != null) {
            workstation.feed(command, "the command", Secret.of(json + "\n"));
            return;
        }
        HttpUrl address = address();
        Endpoint server = new Endpoint(address.isHttps(), address.host(), address.port());
        PeerCheck check = chain -> {
            TrustedRoots.of(Certificates.fromPem(caPem)).verify(chain, server.authority());
            TrustedRoots.requireName(chain, server, null);
        };
        try (HttpClientFactory clients = new HttpClientFactory(null, timeout)) {
            RequestBody body = RequestBody.create(json.toString().getBytes(UTF_8), MediaType.get("application/json"));
            int status = clients.peer(server, null, check, null)
                    .send(new Request.Builder().url(address).post(body).build(), LONGEST_REPLY)
                    .status();
            if (status / 100 != 2) {
                boolean refused = status == 400 || status == 413 || status == 422;
                throw new KeyturnException(
                        refused ? ErrorCode.NOTIFICATION_REFUSED : ErrorCode.WEBHOOK_FAILED,
                        server.authority() + " answered with the status " + status,
                        "check the webhook's address");
            }
        }
    }

    private HttpUrl address() {
        return HttpUrl.get(requireNonNull(url).reveal());
    }
}
