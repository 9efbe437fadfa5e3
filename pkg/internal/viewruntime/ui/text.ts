// Built-in text. Each message is a separate constant, so a view bundles only those that it uses.

import { host } from "../notifications";

const languages = "en|de|es|fr|pt|ja|ko|zh|ar|he".split("|");

/** Returns a message in the host's language, or else in English. */
export const translate = (message: string): string => {
  const translations = message.split("|");
  const language = host.get().locale?.split(/[-_]/)[0] as string;
  return (translations[languages.indexOf(language)] ?? translations[0]) as string;
};

export const loadingText =
  "Loading|Lädt|Cargando|Chargement|Carregando|読み込み中|로딩 중|加载中|جارٍ التحميل|טוען";
export const emptyText =
  "No results|Keine Ergebnisse|Sin resultados|Aucun résultat|Sem resultados|結果なし|결과 없음|无结果|لا نتائج|אין תוצאות";
export const partialText =
  "Partial result|Teilergebnis|Resultado parcial|Résultat partiel|Resultado parcial|一部の結果|일부 결과|部分结果|نتيجة جزئية|תוצאה חלקית";
export const retryText =
  "Retry|Wiederholen|Reintentar|Réessayer|Repetir|再試行|재시도|重试|أعد المحاولة|נסה שוב";
export const expandText = "Expand|Erweitern|Ampliar|Agrandir|Expandir|展開|펼치기|展开|توسيع|הרחב";
export const searchText = "Search|Suchen|Buscar|Rechercher|Buscar|検索|검색|搜索|بحث|חיפוש";
export const previousText =
  "Previous|Zurück|Anterior|Précédent|Anterior|前へ|이전|上一页|السابق|הקודם";
export const nextText = "Next|Weiter|Siguiente|Suivant|Próximo|次へ|다음|下一页|التالي|הבא";
export const selectText =
  "Select|Auswählen|Seleccionar|Choisir|Selecionar|選択|선택|选择|تحديد|בחר";
export const cancelText =
  "Cancel|Abbrechen|Cancelar|Annuler|Cancelar|キャンセル|취소|取消|إلغاء|ביטול";
export const confirmText =
  "Confirm|Bestätigen|Confirmar|Confirmer|Confirmar|確認|확인|确认|تأكيد|אישור";
export const confirmedText =
  "Confirmed|Bestätigt|Confirmado|Confirmé|Confirmado|確認済み|확인됨|已确认|تم التأكيد|אושר";
export const declineText = "Decline|Ablehnen|Rechazar|Refuser|Recusar|拒否|거절|拒绝|رفض|דחה";
export const declinedText =
  "Declined|Abgelehnt|Rechazado|Refusé|Recusado|拒否済み|거절됨|已拒绝|تم الرفض|נדחה";
export const choiceText =
  "I choose|Ich wähle|Elijo|Je choisis|Escolho|選択:|선택:|我选择|أختار|בחרתי";
export const submitText = "Submit|Senden|Enviar|Envoyer|Enviar|送信|제출|提交|إرسال|שלח";
export const optionalText =
  "optional|optional|opcional|facultatif|opcional|任意|선택 사항|可选|اختياري|רשות";
export const otherText = "Other|Andere|Otros|Autres|Outros|その他|기타|其他|أخرى|אחר";
export const totalText = "Total|Gesamt|Total|Total|Total|合計|합계|总计|الإجمالي|סה״כ";
export const progressText =
  "Progress|Fortschritt|Progreso|Progression|Progresso|進捗|진행률|进度|التقدم|התקדמות";
export const sendManuallyText =
  "Send this in the chat|Im Chat senden|Envía esto en el chat|À envoyer dans le chat|Envie isto no chat|チャットで送信してください|채팅으로 보내세요|请在聊天中发送|أرسل هذا في المحادثة|יש לשלוח בצ׳אט";
