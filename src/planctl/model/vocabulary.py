"""The words for Task, Phase and each status, as patterns that match in any letter case."""

import re

_WORDS = {
    "English": ("tasks?|sub-?tasks?", "phases?"),
    "Spanish": ("(?:sub)?tareas?", "fases?"),
    "Portuguese": ("(?:sub)?tarefas?", "fases?"),
    "French": ("(?:sous-)?t[âa]ches?", "phases?"),
    "German": ("(?:teil|unter)?aufgaben?", "phasen"),
    "Russian": ("(?:под)?задач[аи]", "фаз[аы]|этапы?"),
    "Chinese": ("子?任[务務]", "[阶階]段"),
    "Japanese": ("(?:サブ)?タスク", "フェーズ"),
    "Korean": ("작업|태스크", "단계|페이즈"),
    "Arabic": ("(?:ال)?مهمة", "(?:ال)?مرحلة"),
}
TASK_WORD, PHASE_WORD = (f"(?i:{'|'.join(dict.fromkeys(words))})" for words in zip(*_WORDS.values(), strict=True))
STATUS_LABEL_WORD = "(?i:status|estado|statut|статус|状态|狀態|ステータス|상태|الحالة)"

# The words that are markers, as in `- [in_progress] Sow`, by status. The first is written where a file has none.
STATUS_WORDS = {
    "pending": ("pending", "todo", "to do", "not started"),
    "completed": ("done", "complete", "completed", "finished"),
    "in_progress": ("in_progress", "wip", "doing", "started"),
    "blocked": ("blocked", "on hold"),
    "skipped": ("skipped", "cancelled", "canceled"),
}
WORD_MARKERS = {
    status: "(?i:" + re.sub("[ _]", lambda _: r"(?:\\?[_-]| )", "|".join(names)) + ")(?![a-zA-Z])"
    for status, names in STATUS_WORDS.items()
}
WORD_MARKER = f"(?:{'|'.join(WORD_MARKERS.values())})"
