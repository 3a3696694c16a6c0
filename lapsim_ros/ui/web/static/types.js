/**
 * What the server sends, for the type checker. `ui/view_model.py` says what each part means.
 *
 * @typedef {"LEFT" | "RIGHT"} Side
 * @typedef {"PLAIN" | "MUTED" | "INFO" | "GOOD" | "CAUTION" | "BAD"} Tone
 * @typedef {{name: string, value: string, tone: Tone}} Figure
 * @typedef {[heading: string, rows: [keys: string, meaning: string][]]} KeySection
 * @typedef {{aspect: number, seen: Record<string, {landmarks: number[][], palm: number[]}>}} Hands
 * @typedef {{x: number, y: number, radius: number}} Home
 * @typedef {{key: string, headline: string, tone: Tone, remark: string, figures: Figure[]}} Result
 * @typedef {{position: number, duration: number, speed: number, paused: boolean}} Replay
 * @typedef {{name: string, exercise: string, level: string, input: string}} Choice
 */

/**
 * @typedef {object} Offer
 * @property {string} name
 * @property {string} title
 * @property {string} summary
 * @property {string[]} levels
 * @property {boolean} picture
 * @property {boolean} has_demonstrator
 * @property {string} refusal
 */

/**
 * @typedef {object} Calibration
 * @property {string[]} steps
 * @property {number} current
 * @property {number} share
 * @property {string} text
 * @property {boolean} just_completed
 */

/**
 * @typedef {object} View
 * @property {string} title
 * @property {{text: string, tone: Tone}[]} badges
 * @property {string} prompt
 * @property {{level: "OK" | "WARN" | "ERROR" | "STALE", text: string}[]} notices
 * @property {Figure} clock
 * @property {Figure} count
 * @property {Figure[]} figures
 * @property {number[]} openings
 * @property {boolean} shows_hands
 * @property {Hands | null} hands
 * @property {Side[]} lost_hands
 * @property {{side: Side, way: "RIGHT" | "DOWN" | "LEFT" | "UP" | "BACK"}[]} edge_warnings
 * @property {Home[]} homes
 * @property {Calibration | null} calibration
 * @property {{title: string, advice: string} | null} message
 * @property {Result | null} result
 * @property {{text: string, share: number} | null} retry_offer
 * @property {Replay | null} replay
 * @property {string} speed
 *
 * @property {boolean} paused
 * @property {string} input
 * @property {Record<string, string>} shortcuts The action of each key.
 * @property {string[]} held_keys
 * @property {KeySection[]} key_help
 * @property {number[][]} [tunes] Notes in Hz, to be played once.
 *
 * @property {boolean} has_menu A replay has none.
 * @property {Offer[]} offers
 * @property {string[]} page_inputs
 * @property {Omit<Choice, "input">} chosen
 * @property {boolean} names_exercise Whether the lab has chosen one.
 * @property {number} longest_name
 * @property {[move: string, answer: string][]} hand_moves
 * @property {Record<string, KeySection[]>} steering_keys
 * @property {boolean} camera_mirrored
 * @property {boolean} camera_recorded
 *
 * @property {"STEERS" | "WATCHES" | "FREE"} role
 * @property {boolean} may_steer
 * @property {boolean} has_attempt
 * @property {boolean} attempt_waits
 * @property {boolean} has_servos
 * @property {"" | "demonstration" | "replay"} playback
 * @property {boolean} playback_failed
 */

/**
 * @typedef {object} Attempt
 * @property {string} id
 * @property {string} started_at
 * @property {string} outcome
 * @property {Record<string, string>} figures
 * @property {boolean} has_report
 */

/**
 * @typedef {object} Comparison
 * @property {string} comparison
 * @property {boolean} is_best
 * @property {Record<string, string> | null} best_figures
 */

/**
 * @typedef {object} Series One person's attempts at one exercise, level and input.
 * @property {string} exercise
 * @property {string} title
 * @property {string} level
 * @property {string} input
 * @property {boolean} simulated
 * @property {{id: string, score: string} | null} best
 * @property {Attempt[]} attempts
 * @property {Curve[]} curves
 *
 * @typedef {{name: string, unit: string, values: (number | null)[]}} Curve
 */

export {};
