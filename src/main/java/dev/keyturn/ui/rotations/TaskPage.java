package dev.keyturn.ui.rotations;

import dev.keyturn.ui.common.Texts;
import dev.keyturn.ui.session.ViewContext;

/** The first page of a token's task. Its texts are under one key, which is the task's verb. */
abstract class TaskPage extends FormPage {
    final String key;

    TaskPage(ViewContext desk, String key) {
        super(desk);
        this.key = key;
    }

    @Override
    public final String name() {
        return Texts.get(key + ".first");
    }

    @Override
    public final String lastStep() {
        return Texts.get(key + ".last");
    }

    @Override
    public final String action() {
        return Texts.get(key + ".start");
    }
}
