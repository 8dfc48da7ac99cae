package dev.keyturn.base;

import java.lang.module.ModuleDescriptor;
import java.util.Optional;

/** Tells which Keyturn this is. */
public final class Release {
    private Release() {}

    /** The installed program is a module, and a build's is a jar. */
    public static String version() {
        return Optional.ofNullable(Release.class.getModule().getDescriptor())
                .flatMap(ModuleDescriptor::rawVersion)
                .or(() -> Optional.ofNullable(Release.class.getPackage().getImplementationVersion()))
                .orElse("(unpackaged)");
    }
}
