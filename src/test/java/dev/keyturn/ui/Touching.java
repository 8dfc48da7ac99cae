package dev.keyturn.ui;

import dev.keyturn.base.Blocker;
import dev.keyturn.base.ErrorCode;
import dev.keyturn.base.KeyturnException;
import dev.keyturn.base.Result;
import dev.keyturn.lab.Io;
import dev.keyturn.procedure.Change;
import dev.keyturn.procedure.Execution;
import dev.keyturn.procedure.Procedure;
import dev.keyturn.procedure.Steps;
import dev.keyturn.procedure.model.Journal;
import dev.keyturn.procedure.model.Pause;
import dev.keyturn.procedure.model.Plan;
import dev.keyturn.procedure.model.State;
import dev.keyturn.procedure.model.Status;
import dev.keyturn.store.Sections;
import dev.keyturn.store.Table;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A whole procedure, as small as one can be. It creates a file in each of some folders, and its rollback deletes them. */
final class Touching implements Procedure<Touching.Wanted, Touching.Entry> {
    record Wanted(List<String> folders, List<Blocker> blockers, Set<ErrorCode> accepted) implements Plan {
        @Override
        public List<Step> steps() {
            return folders.stream()
                    .map(folder -> new Step("touch", "Create a file in " + folder + "."))
                    .toList();
        }

        @Override
        public Plan accepting(Set<ErrorCode> codes) {
            return new Wanted(folders, blockers, codes);
        }

        @Override
        public String asCommand() {
            return "touch " + String.join(" ", folders);
        }

        @Override
        public List<String> heading() {
            return List.of("Plan for " + folders.size() + " folders");
        }
    }

    record Entry(
            String id,
            String cluster,
            Instant started,
            List<String> folders,
            int through,
            boolean reverse,
            boolean finished,
            Pause pause)
            implements Journal<Entry> {
        @Override
        public String title() {
            return "Touching";
        }

        @Override
        public boolean isFinished() {
            return finished;
        }

        @Override
        public Entry at(Position position, Instant now) {
            return new Entry(
                    id, cluster, started, folders, through, position.reverse(), position.finished(), position.pause());
        }

        Entry advanced(int steps) {
            return new Entry(id, cluster, started, folders, through + steps, reverse, finished, pause);
        }
    }

    record Progress(Entry journal) implements Status {
        @Override
        public List<Row> rows() {
            return IntStream.range(0, journal.folders.size())
                    .mapToObj(i -> new Row(
                            Path.of(journal.folders.get(i)).getFileName().toString(),
                            i < journal.through ? Result.DELIVERED : Result.PENDING,
                            "",
                            List.of()))
                    .toList();
        }

        @Override
        public Optional<Instant> rollbackUntil() {
            return state() == State.DONE ? Optional.of(journal.started.plus(Duration.ofDays(1))) : Optional.empty();
        }
    }

    @Override
    public Class<Wanted> planType() {
        return Wanted.class;
    }

    @Override
    public Table<Entry> table() {
        return new Table<>("touching", Entry.class);
    }

    @Override
    public Beginning<Entry> begin(Wanted plan, Supplier<String> freeIds, Instant now) {
        return new Beginning<>(
                new Entry(freeIds.get(), "simulated", now, plan.folders, 0, false, false, null), draft -> {});
    }

    @Override
    public Status status(Entry journal, Sections sections) {
        return new Progress(journal);
    }

    @Override
    public Steps<Entry> open(Execution<Entry> execution) {
        return new Steps<>() {
            @Override
            public void requireSameCluster() {}

            @Override
            public boolean run() {
                for (Entry now = execution.journal();
                        now.through != (now.reverse ? 0 : now.folders.size());
                        now = execution.journal()) {
                    Path file = Path.of(now.folders.get(now.reverse ? now.through - 1 : now.through), "touched");
                    if (!Files.isDirectory(file.getParent())) {
                        throw new KeyturnException(
                                ErrorCode.FILE_MISSING,
                                "the folder " + file.getParent().getFileName() + " is missing",
                                "create it");
                    }
                    if (now.reverse) {
                        Io.get(() -> Files.deleteIfExists(file));
                    } else {
                        Io.write(file, "");
                    }
                    execution.commit(Change.of(entry -> entry.advanced(entry.reverse ? -1 : 1)));
                }
                return true;
            }
        };
    }
}
