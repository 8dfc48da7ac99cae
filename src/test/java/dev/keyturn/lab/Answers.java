package dev.keyturn.lab;

import dev.keyturn.base.Secret;
import dev.keyturn.cli.common.Terminal;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

/** Somebody at the terminal who types these lines in turn, and then nothing. */
public final class Answers implements Terminal.Prompt {
    private final Queue<String> lines;

    public Answers(String... lines) {
        this.lines = new ArrayDeque<>(List.of(lines));
    }

    @Override
    public String line(String question) {
        return lines.poll();
    }

    @Override
    public Secret secret(String question) {
        return lines.isEmpty() ? null : Secret.of(lines.remove());
    }
}
