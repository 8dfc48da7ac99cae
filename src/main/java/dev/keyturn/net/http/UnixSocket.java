package dev.keyturn.net.http;

import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Threads;
import dev.keyturn.base.file.InputFiles;
import dev.keyturn.net.Endpoint;
import java.io.Closeable;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.SocketChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import org.apache.hc.core5.io.Closer;

/** A connection to a Unix socket, which Java offers only as a channel. */
public final class UnixSocket extends BridgedSocket {
    private static final int CHUNK = 16_384;

    private final String name;
    private final Callable<Path> path;

    /** The path is asked for at the moment of connecting. Errors speak of the name. */
    public UnixSocket(String name, Callable<Path> path) {
        this.name = name;
        this.path = path;
    }

    static UnixSocket here(Endpoint target) {
        return new UnixSocket(target.socket(), () -> InputFiles.path(target.socket()));
    }

    @Override
    public void connect(SocketAddress ignored, int timeout) throws IOException {
        SocketChannel channel;
        try {
            channel = SocketChannel.open(UnixDomainSocketAddress.of(path.call()));
        } catch (IOException e) {
            throw carrying(new KeyturnException(
                    ErrorCode.UNREACHABLE,
                    "cannot connect to " + name + ": " + InputFiles.reason(e),
                    "check that the agent runs, and that its unix_sockets setting lets this user in"));
        } catch (Exception e) {
            throw e instanceof KeyturnException named ? carrying(named) : new IOException(e);
        }
        try {
            Socket twin = connectToTwin(timeout);
            ReadableByteChannel requests = Channels.newChannel(twin.getInputStream());
            WritableByteChannel replies = Channels.newChannel(twin.getOutputStream());
            Threads.start("socket-out", () -> {
                pump(requests, channel, channel);
                Closer.closeQuietly(twin);
            });
            Threads.start("socket-in", () -> pump(channel, replies, twin::shutdownOutput));
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    /** Copies until either end closes, and then passes the end on. */
    private static void pump(ReadableByteChannel from, WritableByteChannel to, Closeable end) {
        ByteBuffer chunk = ByteBuffer.allocate(CHUNK);
        try (end) {
            while (from.read(chunk.clear()) >= 0) {
                to.write(chunk.flip());
            }
        } catch (IOException ignored) {
            // One end has been closed, which the other sees as the end of its stream.
        }
    }
}
