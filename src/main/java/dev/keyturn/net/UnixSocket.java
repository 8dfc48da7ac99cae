package dev.keyturn.net;

import dev.keyturn.base.InputFiles;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Threads;
import java.io.IOException;
import java.net.Socket;
import java.net.SocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.util.concurrent.Callable;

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

    @Override
    public void connect(SocketAddress ignored, int timeout) throws IOException {
        SocketChannel channel;
        try {
            channel = SocketChannel.open(UnixDomainSocketAddress.of(path.call()));
        } catch (IOException e) {
            throw carrying(new KeyturnException(
                    ConnectionException.UNREACHABLE,
                    "cannot connect to " + name + ": " + InputFiles.reason(e),
                    "check that the agent runs, and that its unix_sockets setting lets this user in"));
        } catch (Exception e) {
            throw e instanceof KeyturnException named ? carrying(named) : new IOException(e);
        }
        try {
            Socket twin = connectToTwin(timeout);
            Threads.start("socket-out", () -> send(twin, channel));
            Threads.start("socket-in", () -> receive(channel, twin));
        } catch (IOException e) {
            channel.close();
            throw e;
        }
    }

    private static void send(Socket twin, SocketChannel channel) {
        byte[] chunk = new byte[CHUNK];
        try (twin;
                channel) {
            for (int length = twin.getInputStream().read(chunk);
                    length >= 0;
                    length = twin.getInputStream().read(chunk)) {
                channel.write(ByteBuffer.wrap(chunk, 0, length));
            }
        } catch (IOException ignored) {
            // One end has been closed, and now both are.
        }
    }

    private static void receive(SocketChannel channel, Socket twin) {
        byte[] chunk = new byte[CHUNK];
        try (AutoCloseable end = twin::shutdownOutput) {
            for (int length = channel.read(ByteBuffer.wrap(chunk));
                    length >= 0;
                    length = channel.read(ByteBuffer.wrap(chunk))) {
                twin.getOutputStream().write(chunk, 0, length);
            }
        } catch (Exception ignored) {
            // One end has been closed, which the reader sees as the end of the stream.
        }
    }
}
