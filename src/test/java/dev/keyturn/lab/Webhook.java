package dev.keyturn.lab;

import com.fasterxml.jackson.databind.JsonNode;
import com.sun.net.httpserver.HttpServer;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;

/** A webhook on loopback, which keeps what it is sent. */
public final class Webhook implements AutoCloseable {
    public final List<JsonNode> heard = new CopyOnWriteArrayList<>();
    public final List<JsonNode> offered = new CopyOnWriteArrayList<>();
    public final AtomicInteger tries = new AtomicInteger();
    public volatile int status = 200;
    public volatile Runnable meanwhile = () -> {};
    private final String path = "/hooks/" + UUID.randomUUID();
    private final HttpServer server =
            Io.get(() -> HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0));

    /** Adds itself as a channel of that workstation. */
    public Webhook(Admin admin) {
        server.createContext(path, exchange -> {
            tries.incrementAndGet();
            meanwhile.run();
            JsonNode body = RawConsul.JSON.readTree(exchange.getRequestBody());
            int answer = status;
            offered.add(body);
            if (answer == 200) {
                heard.add(body);
            }
            exchange.sendResponseHeaders(answer, -1);
            exchange.close();
        });
        server.start();
        admin.neverLeak(path);
        admin.run(
                        "notify",
                        "add",
                        "chat",
                        "--webhook-file",
                        admin.file("webhook", url() + "\n").toString())
                .exits(0);
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort() + path;
    }

    public List<JsonNode> of(String event) {
        return heard.stream()
                .filter(each -> each.path("event").asText().equals(event))
                .toList();
    }

    public List<String> textsOf(String event) {
        return of(event).stream().map(each -> each.path("text").asText()).toList();
    }

    @Override
    public void close() {
        server.stop(0);
    }
}
