#include "world/settings.h"

agent_profile agent_profile_default(void) {
    const uint32_t all = STRATEGY_BIT(STRATEGY_COUNT) - 1 - STRATEGY_BIT(STRATEGY_UNSPECIFIED);
    return (agent_profile){
        .name = "default",
        .ground = nav_profile_open(),
        .sample_radius = 300,
        .sample_height = 1000,
        .strategies = all & ~(STRATEGY_BIT(STRATEGY_KNOCKBACK) | STRATEGY_BIT(STRATEGY_FLY)),
    };
}

movement_settings movement_settings_default(void) {
    return (movement_settings){
        .lag_credit_ms = 500,
        .slow_grace_ms = 750,
        .leash = 5000,
        .moves_per_second = 60,
        .enforce = true,
        .route_horizon_ms = 1500,
    };
}
