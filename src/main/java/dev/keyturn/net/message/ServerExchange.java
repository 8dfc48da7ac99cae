package dev.keyturn.net.message;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.keyturn.base.ErrorCode;
import java.io.EOFException;
import java.io.IOException;
import java.net.Socket;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.HttpEntity;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.HttpHeaders;
import org.apache.hc.core5.http.HttpStatus;
import org.apache.hc.core5.http.RequestHeaderFieldsTooLargeException;
import org.apache.hc.core5.http.config.Http1Config;
import org.apache.hc.core5.http.impl.io.DefaultBHttpServerConnection;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.message.BasicClassicHttpResponse;
import org.jspecify.annotations.Nullable;

/** The HTTP of one request and its reply. */
final class ServerExchange {
    private static final Http1Config LIMITS = Http1Config.custom()
            .setMaxLineLength(2048)
            .setMaxHeaderCount(30)
            .setMaxEmptyLineCount(2)
            .build();
    private static final int MOST_DISCARDED = 4 << 20;

    private final Socket socket;
    private final DefaultBHttpServerConnection connection = new DefaultBHttpServerConnection("https", LIMITS);
    private @Nullable ClassicHttpRequest request;
    private boolean readWhole;

    ServerExchange(Socket socket) throws IOException {
        this.socket = socket;
        connection.bind(socket);
    }

    String readPath() throws IOException {
        ClassicHttpRequest head;
        try {
            head = connection.receiveRequestHeader();
        } catch (RequestHeaderFieldsTooLargeException e) {
            throw tooLarge();
        } catch (HttpException e) {
            throw notHttp();
        }
        if (head == null) {
            throw new EOFException();
        }
        if (!head.getMethod().equals("POST")) {
            throw new RejectionException(
                    405, ErrorCode.UNKNOWN_ROUTE, "this is Keyturn's listener, which takes only POST", "");
        }
        request = head;
        return requireNonNullElse(head.getPath(), "");
    }

    Message readMessage(int limit) throws IOException {
        ClassicHttpRequest head = requireNonNull(request);
        try {
            connection.receiveRequestEntity(head);
            HttpEntity entity = head.getEntity();
            if (entity != null && entity.getContentLength() > limit) {
                throw tooLarge();
            }
            if (head.containsHeader(HttpHeaders.EXPECT)) {
                connection.sendResponseHeader(new BasicClassicHttpResponse(HttpStatus.SC_CONTINUE));
                connection.flush();
            }
            byte[] body = entity == null ? new byte[0] : entity.getContent().readNBytes(limit + 1);
            if (body.length > limit) {
                throw tooLarge();
            }
            readWhole = true;
            return Message.parse(body);
        } catch (HttpException e) {
            throw notHttp();
        }
    }

    void reply(int status, byte[] body) throws IOException {
        BasicClassicHttpResponse response = new BasicClassicHttpResponse(status);
        response.setHeader(HttpHeaders.CONTENT_TYPE, "text/plain; charset=utf-8");
        response.setHeader(HttpHeaders.CONTENT_LENGTH, body.length);
        response.setHeader(HttpHeaders.CONNECTION, "close");
        response.setEntity(new ByteArrayEntity(body, null));
        try {
            connection.sendResponseHeader(response);
            connection.sendResponseEntity(response);
        } catch (HttpException e) {
            throw new IOException(e);
        }
        connection.flush();
    }

    /** Closing with input unread would reset the connection, and the caller would never see why it was refused. */
    void finish() throws IOException {
        socket.shutdownOutput();
        byte[] chunk = new byte[8192];
        for (int length = 0, discarded = 0;
                !readWhole && length >= 0 && discarded < MOST_DISCARDED;
                discarded += length) {
            length = socket.getInputStream().read(chunk);
        }
    }

    private static RejectionException tooLarge() {
        return new RejectionException(
                413, ErrorCode.REQUEST_TOO_LARGE, "the request is larger than the listener takes", "");
    }

    private static RejectionException notHttp() {
        return new RejectionException(
                RejectionException.MALFORMED, ErrorCode.BAD_INPUT, "the request is not HTTP/1.1", "");
    }
}
