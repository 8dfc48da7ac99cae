package dev.keyturn.host;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.keyturn.base.Cancellation;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Threads;
import dev.keyturn.net.http.BridgedSocket;
import java.io.ByteArrayOutputStream;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.Socket;
import java.net.SocketAddress;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The far end of this socket is a process's standard input and output. */
final class ProcessSocket extends BridgedSocket {
    private static final Duration LAST_WORDS = Duration.ofSeconds(1);

    private final Callable<Process> starter;
    private final Function<String, KeyturnException> diagnosis;
    private volatile @Nullable KeyturnException failure;

    /** The diagnosis is given what the process complained of, if it ends before any reply. */
    ProcessSocket(Callable<Process> starter, Function<String, KeyturnException> diagnosis) {
        this.starter = starter;
        this.diagnosis = diagnosis;
    }

    @Override
    public void connect(SocketAddress ignored, int timeout) throws IOException {
        Process process;
        try {
            process = starter.call();
        } catch (Exception e) {
            throw e instanceof KeyturnException named ? carrying(named) : new IOException(e);
        }
        try {
            Socket near = connectToTwin(timeout);
            Threads.start("tunnel-out", () -> send(near, process));
            Threads.start("tunnel-in", () -> receive(process, near));
        } catch (IOException e) {
            process.destroy();
            throw e;
        }
    }

    @Override
    public InputStream getInputStream() throws IOException {
        return new FilterInputStream(super.getInputStream()) {
            @Override
            public int read() throws IOException {
                return explained(in.read());
            }

            @Override
            public int read(byte[] buffer, int offset, int length) throws IOException {
                return explained(in.read(buffer, offset, length));
            }
        };
    }

    private int explained(int count) throws IOException {
        KeyturnException why = failure;
        if (count < 0 && why != null) {
            throw carrying(why);
        }
        return count;
    }

    /** What the process no longer takes is dropped, so that the reason shows at the next read and not as a reset. */
    private static void send(Socket near, Process process) {
        byte[] chunk = new byte[16_384];
        try (near) {
            boolean taken = true;
            for (int length = near.getInputStream().read(chunk);
                    length >= 0;
                    length = near.getInputStream().read(chunk)) {
                taken = taken && pass(chunk, length, process.getOutputStream());
            }
        } catch (IOException ignored) {
            // The socket has been closed.
        } finally {
            process.destroy();
        }
    }

    private static boolean pass(byte[] chunk, int length, OutputStream out) {
        try {
            out.write(chunk, 0, length);
            out.flush();
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    private void receive(Process process, Socket near) {
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        Thread listener =
                Threads.start("tunnel-errors", () -> ProcessRun.collect(process.getErrorStream(), errors, 8192));
        try {
            if (process.getInputStream().transferTo(near.getOutputStream()) == 0) {
                Cancellation.never().waitUntil(LAST_WORDS, () -> !listener.isAlive());
                failure = errors.size() == 0 ? null : diagnosis.apply(errors.toString(UTF_8));
            }
            near.shutdownOutput();
        } catch (IOException ignored) {
            // The socket has been closed.
        }
    }
}
