package io.tieredstore.cache;

import io.tieredstore.engine.Engine;
import io.tieredstore.entity.Infrastructure;
import io.tieredstore.fleet.Fleet;
import org.springframework.beans.DirectFieldAccessor;

/** What tests of the caches need, and no bean shows. */
final class Internals {

    private Internals() {}

    static Caches caches(Fleet.Member member) {
        return infrastructure(member).caches();
    }

    static SharedKeys names(Fleet.Member member, String entity) {
        return new SharedKeys(infrastructure(member).catalog().identity().id(), entity);
    }

    private static Infrastructure infrastructure(Fleet.Member member) {
        return (Infrastructure) new DirectFieldAccessor(member.get(Engine.class)).getPropertyValue("infrastructure");
    }
}
