package dev.keyturn.demo;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsServer;
import dev.keyturn.base.Deadline;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Threads;
import dev.keyturn.demo.SimulatedCall.Reply;
import dev.keyturn.net.Endpoint;
import dev.keyturn.net.tls.IdentityKeyManager;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import okhttp3.HttpUrl;

/** Serves one agent's API port, on loopback. */
final class SimulatedListener implements AutoCloseable {
    private final SimulatedAgent agent;
    private final Function<SimulatedCall, Reply> api;
    private final SimulatedCall.LogFault logFault;
    private final HttpServer server;
    private final ExecutorService threads = Executors.newCachedThreadPool(Threads.named("simulated-agent"));

    SimulatedListener(SimulatedAgent agent, Function<SimulatedCall, Reply> api, SimulatedCall.LogFault logFault) {
        this.logFault = logFault;
        this.agent = agent;
        this.api = api;
        // The JDK's server writes head and body apart, which costs 40 ms a call under Nagle's algorithm.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        try {
            InetSocketAddress address = new InetSocketAddress(InetAddress.getByAddress(new byte[] {127, 0, 0, 1}), 0);
            server = agent.keys.isPresent() ? withTls(address, agent.keys) : HttpServer.create(address, 0);
        } catch (IOException e) {
            throw new KeyturnException(
                    ErrorCode.DEMO_FAILED,
                    "cannot listen on 127.0.0.1: " + e.getMessage(),
                    "allow Keyturn to open loopback ports",
                    e);
        }
        server.setExecutor(threads);
        server.createContext("/v1/", this::handle);
        server.start();
    }

    private static HttpsServer withTls(InetSocketAddress address, IdentityKeyManager keys) throws IOException {
        HttpsServer server = HttpsServer.create(address, 0);
        server.setHttpsConfigurator(new HttpsConfigurator(keys.context()));
        return server;
    }

    Endpoint endpoint() {
        return new Endpoint(
                server instanceof HttpsServer, "127.0.0.1", server.getAddress().getPort());
    }

    private void handle(HttpExchange exchange) throws IOException {
        BlockingQueue<String> log = new LinkedBlockingQueue<>();
        try (exchange) {
            URI uri = exchange.getRequestURI();
            HttpUrl url = HttpUrl.get("http://agent" + uri);
            Map<String, String> query = new LinkedHashMap<>();
            url.queryParameterNames()
                    .forEach(name -> query.put(name, requireNonNullElse(url.queryParameter(name), "")));
            SimulatedCall call = new SimulatedCall(
                    agent.name,
                    exchange.getRequestMethod(),
                    uri.getPath().substring("/v1/".length()),
                    query,
                    requireNonNullElse(exchange.getRequestHeaders().getFirst("X-Consul-Token"), ""),
                    new String(exchange.getRequestBody().readAllBytes(), UTF_8));
            Reply reply = api.apply(call);
            if (call.path().equals("agent/monitor") && reply.status() == 200) {
                agent.logReaders.add(log);
                exchange.sendResponseHeaders(200, 0);
                stream(log, exchange.getResponseBody());
            } else {
                byte[] body = reply.body().getBytes(UTF_8);
                exchange.sendResponseHeaders(reply.status(), body.length == 0 ? -1 : body.length);
                exchange.getResponseBody().write(body);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            agent.logReaders.remove(log);
        }
    }

    /** An empty line each second finds out when the reader has gone. */
    private void stream(BlockingQueue<String> log, OutputStream out) throws IOException, InterruptedException {
        Deadline opened = Deadline.after(Duration.ZERO);
        for (String line = ""; ; line = requireNonNullElse(log.poll(1, TimeUnit.SECONDS), "")) {
            out.write((logFault.apply(line, opened.elapsed()) + "\n").getBytes(UTF_8));
            out.flush();
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
        server.stop(0);
    }
}
