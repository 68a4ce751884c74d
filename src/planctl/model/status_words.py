"""The emoji and words that say a status where there is no checkbox. The first of each is the one written."""

from planctl.model.status import Status

# A cross says "not done". It may also mean "failed" or "dropped", and open is the safe reading of all three.
CROSSES = "❌✗✘"
EMOJI = {
    Status.PENDING: f"⬜☐◻□🔲🔳⚪⏳⌛{CROSSES}",
    Status.COMPLETED: "✅✔☑✓",
    Status.IN_PROGRESS: "🚧🔄",
    Status.BLOCKED: "⛔🚫🛑⏸",
    Status.SKIPPED: "⏭",
}

_PARTLY = ("partially", "partly", "mostly", "almost", "nearly")
# For each language: pending, completed, in progress, blocked and skipped.
_LANGUAGES = (
    (
        "pending, todo, to do, not started, not yet started, not done, planned, incomplete, "
        "not yet done, not complete, not yet complete, not completed, not finished",
        "done, complete, completed, finished, shipped",
        "in progress, wip, doing, started, "
        + ", ".join(f"{how} {done}" for how in _PARTLY for done in ("done", "complete", "completed")),
        "blocked, on hold, paused, deferred",
        "skipped, cancelled, canceled, won't do, wontfix",
    ),
    ("pendiente", "completado, completada, hecho, terminado", "en progreso, en curso", "bloqueado", "cancelado"),
    ("pendente, a fazer", "concluído, concluída, concluido, feito", "em andamento", "bloqueado", "cancelado"),
    ("à faire", "terminé, terminée, fait", "en cours", "bloqué", "annulé"),
    ("offen, ausstehend", "erledigt, fertig, abgeschlossen", "in arbeit", "blockiert", "verworfen"),
    ("не начато, ожидает", "готово, выполнено, завершено", "в работе, в процессе", "заблокировано", "отменено"),
    ("未开始, 待办, 待开始, 未完成, 未開始", "已完成, 完成", "进行中, 進行中", "阻塞, 已阻塞", "已取消, 已跳过"),
    ("未着手, 未完了", "完了", "作業中, 対応中", "保留", "中止"),
    ("대기, 예정, 미완료", "완료", "진행 중, 진행중", "보류", "취소"),
)
_ORDER = (Status.PENDING, Status.COMPLETED, Status.IN_PROGRESS, Status.BLOCKED, Status.SKIPPED)
WORDS = [{status: said.split(", ") for status, said in zip(_ORDER, row, strict=True)} for row in _LANGUAGES]

# These are a status only where one is expected, as in a Status column. In a heading they are ordinary words.
EXPECTED_WORDS = {
    Status.PENDING: ["open", "new", "ready", "backlog", "queued", "next", "later", "not implemented", "unstarted"],
    Status.COMPLETED: ["implemented", "merged", "resolved", "fixed", "closed", "delivered"],
    Status.IN_PROGRESS: ["active", "ongoing", "underway", "in review", "partial"],
    Status.BLOCKED: ["waiting"],
    Status.SKIPPED: ["dropped"],
}
