// Questions to start from.

export const EXAMPLES = [
  {
    name: "Korean law",
    models: ["Gemma-3-4B-it", "GPT-4o", "GPT-5.5"],
    description:
      "We are building a test of legal knowledge in Korean. Each item is a multiple-choice question with five options, " +
      "adapted from professional licensing exams in civil, criminal and administrative law. Most questions describe a " +
      "short dispute and ask which statement agrees with statute and precedent. Models answer zero-shot, and we report " +
      "accuracy.",
  },
  {
    name: "school science",
    models: ["Qwen3-8B", "GPT-4o", "GPT-5.5"],
    description:
      "Easy science questions from primary-school tests, in English. Each is a multiple-choice question with four " +
      "options about plants, animals or the weather. Models answer zero-shot, and we report accuracy.",
  },
  {
    name: "a judge",
    models: ["Qwen3-1.7B", "Qwen3-8B", "GPT-4o"],
    description:
      "A model acts as a judge. It sees a school maths word problem, the reference solution and another model's answer, " +
      "and must say in one word whether that answer is correct or incorrect. We report its accuracy against an exact " +
      "checker.",
  },
];
